//! Small models, and ways to state what must come of them.

use hyperstep_model::{Errors, Expr, ExprKind, Model, Options, System, Variable};

/// A model that uses most of the language.
pub const PUMP: &str = include_str!("pump.sysml");

pub fn parse(text: &str) -> Result<Model, Errors> {
    Model::parse(vec![("model.sysml".into(), text.into())], &Options::default())
}

/// Instantiates the root `Top`.
pub fn check(text: &str) -> Result<System, Errors> {
    parse(text)?.instantiate("Top")
}

#[track_caller]
pub fn accept(text: &str) -> System {
    check(text).unwrap()
}

/// A text without its `«` and `»`, and the spans that were between them.
fn unmark(marked: &str) -> (String, Vec<std::ops::Range<usize>>) {
    let mut text = String::new();
    let mut spans = Vec::new();
    for (index, piece) in marked.split(['«', '»']).enumerate() {
        if index % 2 == 1 {
            spans.push(text.len()..text.len() + piece.len());
        }
        text.push_str(piece);
    }
    (text, spans)
}

/// Asserts that the only warnings are at the spans between `«` and `»`, and that each one holds
/// its phrase.
#[track_caller]
pub fn warns(marked: &str, phrases: &[&str]) -> System {
    let (text, spans) = unmark(marked);
    let system = accept(&text);
    let found = Vec::from_iter(system.warnings.iter().map(|it| it.location.span.clone()));
    assert_eq!(found, spans, "{:#?}", system.warnings);
    assert_eq!(phrases.len(), spans.len());
    for (warning, phrase) in system.warnings.iter().zip(phrases) {
        assert!(warning.message.contains(phrase), "no `{phrase}` in {warning:?}");
    }
    system
}

/// Asserts that the only errors are at the spans between `«` and `»`, and that each one's message
/// or advice holds its phrase.
#[track_caller]
pub fn refuse_all(marked: &str, phrases: &[&str]) {
    let (text, spans) = unmark(marked);
    let Err(errors) = check(&text) else { panic!("accepted, but expected {phrases:?}") };
    let found: Vec<_> =
        errors.as_slice().iter().map(|error| error.location().unwrap().span.clone()).collect();
    let texts: Vec<_> = found.iter().map(|span| &text[span.clone()]).collect();
    assert_eq!(found, spans, "{errors:#}\nat {texts:?}");
    assert_eq!(phrases.len(), spans.len());
    for (error, phrase) in errors.as_slice().iter().zip(phrases) {
        assert!(
            format!("{error}; {}", error.advice()).contains(phrase),
            "no `{phrase}` in {errors:#}"
        );
    }
}

#[track_caller]
pub fn refuse(marked: &str, phrase: &str) {
    refuse_all(marked, &[phrase]);
}

/// Package `M`, with `definitions` and a root that has a processor and `members`.
pub fn system(definitions: &str, members: &str) -> String {
    format!(
        "package M {{
            private import HAMR::*;
            part def Cpu :> Processor {{ attribute :>> Frame_Period = 1 [s]; }}
            part def Task :> Thread {{ attribute :>> Dispatch_Protocol = Periodic; }}
            {definitions}
            part def Top :> System {{ part cpu : Cpu; {members} }}
        }}"
    )
}

/// A part `name`, which is a process whose thread `t` has the type `thread`.
pub fn process(name: &str, domain: usize, thread: &str) -> String {
    format!("part {name} : Process {{ attribute :>> Domain = {domain}; part t : {thread}; }}")
}

/// A system whose one thread has `members`.
pub fn thread(definitions: &str, members: &str) -> String {
    system(
        &format!("{definitions} part def Work :> Task {{ {members} }}"),
        &process("p", 2, "Work"),
    )
}

pub fn gumbo(text: &str) -> String {
    format!("language \"GUMBO\" /*{{ {text}\n}}*/")
}

/// A sporadic thread with ports of every kind, state variables `n` and `m`, and these sections.
pub fn contract(sections: &str) -> String {
    let library = gumbo("library functions def twice(x: Integer_32): Integer_32 := 2 * x;");
    let definitions = format!(
        "enum def Mode {{ Off; On; }}
        part def Pair :> Struct {{ part low : Integer_32; part high : Float_32; }}
        part def Row :> Array {{ part :>> Base_Type : Unsigned_8; attribute :>> Dimensions = 3; }}
        package Lib {{ {library} }}"
    );
    let block = gumbo(&format!("state n: Integer_32; m: Mode; {sections}"));
    let members = format!(
        "attribute :>> Dispatch_Protocol = Sporadic;
        port a : DataPort {{ in :>> type : Integer_32; }}
        port b : DataPort {{ in :>> type : Boolean; }}
        port pair : DataPort {{ in :>> type : Pair; }}
        port row : DataPort {{ in :>> type : Row; }}
        port msg : EventDataPort {{ in :>> type : Unsigned_8; }}
        in port tick : EventPort;
        port y : DataPort {{ out :>> type : Integer_32; }}
        port cmd : EventDataPort {{ out :>> type : Mode; }}
        out port done : EventPort;
        {block}"
    );
    thread(&definitions, &members)
}

/// An expression in prefix form, with its names.
pub fn show(system: &System, expr: &Expr) -> String {
    let list = |head: &str, operands: &[&Expr]| {
        let operands: String = operands.iter().map(|it| format!(" {}", show(system, it))).collect();
        format!("({head}{operands})")
    };
    match &expr.kind {
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Float(value) => format!("{value:?}:{:?}", expr.ty),
        ExprKind::Member(ty, index) => format!("{}.{index}", system[*ty].name),
        ExprKind::Read(Variable::Port(port)) => system[*port].name.clone(),
        ExprKind::Read(Variable::State(state)) => system[*state].name.clone(),
        ExprKind::Read(Variable::PreState(state)) => format!("old:{}", system[*state].name),
        ExprKind::Read(Variable::Subject) => "it".into(),
        ExprKind::Read(Variable::Parameter(index)) => format!("${index}"),
        ExprKind::Read(Variable::Bound(depth)) => format!("#{depth}"),
        ExprKind::HasEvent(port) => format!("has:{}", system[*port].name),
        ExprKind::Field(base, index) => format!("{}.{index}", show(system, base)),
        ExprKind::Index(array, index) => list("Index", &[array, index]),
        ExprKind::Construct(ty, parts) => list(&system[*ty].name, &Vec::from_iter(parts)),
        ExprKind::Cast(value) => list("Cast", &[value]),
        ExprKind::Not(value) => list("Not", &[value]),
        ExprKind::Negate(value) => list("Negate", &[value]),
        ExprKind::Binary(op, left, right) => list(&format!("{op:?}"), &[left, right]),
        ExprKind::If(condition, then, otherwise) => list("If", &[condition, then, otherwise]),
        ExprKind::Call(id, arguments) => list(&system[*id].name, &Vec::from_iter(arguments)),
        ExprKind::Quantified(it) => {
            list(if it.universal { "All" } else { "Any" }, &[&it.low, &it.high, &it.body])
        }
    }
}
