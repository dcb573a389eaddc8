//! Schemas, places and properties.

use hyperstep_model::{Composition, Place};

use crate::support::*;

/// Four threads, with the aliases `a` to `d`, and a composition that ends with `rest`.
fn composed(rest: &str) -> String {
    let node = format!(
        "part def Node :> Task {{ out port o : EventPort; {} }}",
        gumbo("state n: Integer_8;")
    );
    let parts: String = ["p", "q", "r", "s"]
        .into_iter()
        .zip(2..)
        .map(|(name, domain)| process(name, domain, "Node"))
        .collect();
    let block = gumbo(&format!(
        "functions def small(x: Integer_8): Boolean := x < 9;
         composition main {{
            components a = p.t; b = q.t; c = r.t; d = s.t;
            ports sent = a.o;
            state count = b.n;
            {rest}
         }}"
    ));
    system(&node, &(parts + &block))
}

fn net(composition: &Composition) -> Vec<String> {
    let names = |places: &[Place]| {
        Vec::from_iter(places.iter().map(|it| &*composition.places[it.0])).join(" ")
    };
    let transitions = composition.transitions.iter().map(|step| {
        let thread = step.thread.map_or(String::new(), |id| id.0.to_string());
        format!("{} -{thread}> {}", names(&step.inputs), names(&step.outputs))
    });
    transitions.collect()
}

#[test]
fn a_schema_becomes_a_net() {
    let system = accept(&composed("schema { a; split { sequence { b; c }, sequence { d } }; a; }"));
    assert_eq!(
        net(&system.compositions[0]),
        [
            "START -0> after_a",
            "after_a -> before_b before_d",
            "before_b -1> after_b",
            "after_b -2> after_c",
            "before_d -3> after_d",
            "after_c after_d -> post_join_1",
            "post_join_1 -0> after_a_9",
            "after_a_9 -> END",
        ]
    );
}

#[test]
fn points_name_places() {
    let system = accept(&composed(
        "schema { a; split { sequence { b }, sequence { c } }; label joined; d }
         property P {
            at START: true; before a: true; after a: HasEvent(sent); before b: true;
            at joined: true; before d: small(count); after d: true; at END: true;
         }",
    ));
    let composition = &system.compositions[0];
    let assertions = &composition.properties[0].assertions;
    let points = assertions.iter().map(|it| (&*it.point, &*composition.places[it.place.0]));
    assert_eq!(
        Vec::from_iter(points),
        [
            ("at START", "START"),
            ("before a", "START"),
            ("after a", "after_a"),
            ("before b", "before_b"),
            ("at joined", "post_join_1"),
            ("before d", "post_join_1"),
            ("after d", "after_d"),
            ("at END", "END"),
        ]
    );
    assert_eq!(show(&system, &assertions[5].clause.expr), "(small n)");
    assert_eq!((composition.ports[0].1.thread.0, composition.state[0].1.thread.0), (0, 1));
}

#[test]
fn a_property_has_each_ancestor_once() {
    let system = accept(&composed(
        "schema { a }
         property Leaf :> Left, Right \"all\" { after a: true; }
         abstract property Root { after a: true; }
         abstract property Left :> Root { after a: true; }
         property Right :> Root { at END: true; }",
    ));
    let [leaf, right] = &system.compositions[0].properties[..] else { panic!("two are concrete") };
    let owners = leaf.assertions.iter().map(|assertion| &assertion.clause.name);
    assert_eq!(Vec::from_iter(owners), ["Root", "Left", "Right", "Leaf"]);
    assert_eq!((leaf.description.as_deref(), right.assertions.len()), (Some("all"), 2));
}

#[test]
fn a_nested_system_keeps_its_compositions() {
    let block = gumbo("composition inner { components p = main.pump; schema { p } }");
    let text = PUMP
        .replace("connect level to main.level;", &format!("connect level to main.level; {block}"));
    let system = accept(&text);
    assert_eq!(Vec::from_iter(system.compositions.iter().map(|it| &it.name)), ["nominal", "inner"]);
    refuse(&text.replace("composition inner", "composition «nominal»"), "declared twice");
}

#[test]
fn faults() {
    for (rest, phrase) in [
        ("schema { «zzz» } property P { after a: true; }", "unknown component"),
        ("schema { a «b» }", "expected `;` or `}`"),
        ("schema { split { sequence { a }, sequence { «a» } } }", "two branches"),
        ("schema { a; label «END» }", "already a place"),
        ("schema { a } property P { after «b»: true; }", "not in the schema"),
        ("schema { a; label done } property P { at «dnoe»: true; }", "did you mean `done`?"),
        ("schema { a; b; a } property P { before «a»: true; }", "ambiguous"),
        ("schema { a } abstract property P { after a: «n» > 0; }", "give it an alias"),
        ("schema { a } property P { after a: «In(count)» > 0; }", "its own place"),
        ("schema { a } property P { «during» a: true; }", "`at`, `before`, `after`"),
        ("schema { a } property P :> «Missing» { }", "unknown property"),
        ("schema { a } property «P» :> Q { } property Q :> P { }", "inherits from itself"),
        ("schema { a } property P { } property «P» { }", "declared twice"),
        ("«sent» = a.n; schema { a }", "declared twice"),
        ("x = a.«o»; schema { a }", "is a port"),
        ("x = a.«total»; schema { a }", "unknown state variable"),
    ] {
        refuse(&composed(rest), phrase);
    }
    refuse(&composed("schema { a }").replace("a = p.t", "a = «p»"), "not a thread");
}
