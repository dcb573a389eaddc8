//! Data types and their invariants.

use hyperstep_model::{IntType, Model, Options, Shape, System, Type};

use crate::support::*;

/// A system that uses the type `D`.
fn using(definitions: &str) -> String {
    thread(definitions, "port p : DataPort { in :>> type : D; }")
}

fn names(system: &System) -> Vec<&str> {
    system.types.iter().map(|ty| ty.name.as_str()).collect()
}

#[test]
fn base_types() {
    let int = |signed, bits| Type::Int(IntType { signed, bits });
    let mut expected = vec![
        ("Boolean".to_owned(), Type::Bool),
        ("Character".to_owned(), Type::Char),
        ("Float_32".to_owned(), Type::F32),
        ("Float_64".to_owned(), Type::F64),
    ];
    for bits in [8, 16, 32, 64] {
        expected.push((format!("Integer_{bits}"), int(true, bits)));
        expected.push((format!("Unsigned_{bits}"), int(false, bits)));
    }
    let fields: String =
        expected.iter().map(|(name, _)| format!("part {name} : Base_Types::{name};")).collect();
    let system = accept(&using(&format!("part def D :> Struct {{ {fields} }}")));
    let Shape::Struct(fields) = &system.types[0].shape else { panic!("a struct") };
    assert_eq!(Vec::from_iter(fields.iter().map(|it| (it.name.clone(), it.ty))), expected);
}

#[test]
fn a_string_has_the_chosen_length() {
    let text = using("part def D :> Data { part text : String; }");
    for (options, expected) in [(Options::default(), 101), (Options { string_length: 8 }, 8)] {
        let model = Model::parse(vec![("m.sysml".into(), text.clone())], &options).unwrap();
        let string = &model.instantiate("Top").unwrap().types[0];
        assert_eq!((&*string.package, &*string.name), ("Base_Types", "String"));
        assert!(
            matches!(string.shape, Shape::Array { element: Type::Char, length } if length == expected)
        );
    }
    assert!(Model::parse(Vec::new(), &Options { string_length: 0 }).is_err());
}

#[test]
fn fields_and_invariants_are_inherited() {
    let system = accept(&using(&format!(
        "part def D :> Base {{ attribute fn : E; part high : Integer_8; {} }}
         part def Base :> Data {{ part low : Integer_8; {} }}
         enum def E {{ enum A; B; }}",
        gumbo("functions def span(): Integer := high - low; invariants inv Wide: span() > 1;"),
        gumbo("invariants inv Positive: low > 0;"),
    )));
    assert_eq!(names(&system), ["E", "D", "Base"]);
    assert!(matches!(&system.types[0].shape, Shape::Enum(members) if members == &["A", "B"]));
    let Shape::Struct(fields) = &system.types[1].shape else { panic!("a struct") };
    assert_eq!(Vec::from_iter(fields.iter().map(|field| &field.name)), ["high", "low", "fn"]);
    let invariants = system.types[1].invariants.iter().map(|it| show(&system, &it.expr));
    assert_eq!(Vec::from_iter(invariants), ["(Greater it.1 0)", "(Greater (span it) 1)"]);
    assert_eq!(show(&system, system.functions[0].body.as_ref().unwrap()), "(Subtract $0.0 $0.1)");
}

#[test]
fn an_invariant_can_call_a_function_over_its_own_type() {
    let system = accept(&using(&format!(
        "part def D :> Data {{ part x : Boolean; {} }} {}",
        gumbo("invariants inv Holds: ok(D(x));"),
        gumbo("library functions def ok(d: D): Boolean := d.x;"),
    )));
    assert_eq!(show(&system, &system.types[0].invariants[0].expr), "(ok (D it.0))");
}

#[test]
fn an_unused_type_is_kept_only_if_all_of_it_checks() {
    let system = accept(&thread(
        &format!(
            "part def Holder :> Data {{ part good : Good; part bad : Bad; }}
             part def Bad :> Data {{ part x : Boolean; {} }}
             part def Later :> Data {{ part bad : Bad; }}
             enum def Good {{ A; }}",
            gumbo("invariants inv Broken: missing;"),
        ),
        "",
    ));
    assert_eq!(names(&system), ["Good"]);
}

#[test]
fn faults() {
    let array = |members: &str| {
        format!("part def D :> Array {{ part :>> Base_Type : Boolean; {members} }}")
    };
    for (definitions, phrase) in [
        (
            "part def D :> Data { part e : E; } part def E :> Data { part d : «D»; }",
            "contains itself",
        ),
        ("part def «D» :> Data;", "no fields"),
        ("part def «D» :> Integer_32;", "not a supported data type"),
        ("part def D :> Data { part x : «Integer»; }", "no size"),
        ("part def D :> Data { part x : «Float»; }", "`Float_32`"),
        ("part def D :> Data { attribute x : Boolean = «true»; }", "initial value"),
        ("part def D :> Data { part x : Boolean«[4]»; }", "not supported"),
        ("part def D :> Data { «in port x : EventPort»; }", "cannot have"),
        ("enum def «D» { }", "no members"),
        ("enum def D { A; «A»; }", "declared twice"),
        ("enum def D { «enum A = 4»; }", "only be a name"),
        ("enum def D { «'é'»; }", "generated code"),
        ("part def «D» :> Array { attribute :>> Dimensions = 2; }", "no `Base_Type`"),
        ("part def «D» :> Array { part :>> Base_Type : Boolean; }", "no `Dimensions`"),
        (&array("attribute :>> Dimensions = «0»;"), "cannot be empty"),
        (&array("attribute :>> Dimensions = «(2, 3)»;"), "not supported"),
        (
            &array("attribute :>> Dimensions = 2; attribute :>> Array_Size_Kind = «Unbounded»;"),
            "use `Fixed`",
        ),
        (
            "enum def A_B { X; } package A { enum def «B» { Y; } }
             part def D :> Data { part one : A_B; part two : A::B; }",
            "both `M_A_B`",
        ),
    ] {
        refuse(&using(definitions), phrase);
    }
}
