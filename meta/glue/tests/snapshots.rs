//! What is generated for a model of one thread, so that a change to it can be read as a diff.

use std::path::Path;

use hyperstep_glue::{Component, Glue, RustThread, Sources, UnitKind};
use hyperstep_model::{Model, Options, ThreadId};
use insta::assert_snapshot;

const MODEL: &str = include_str!("latch.sysml");
const THREAD: ThreadId = ThreadId(0);
const NAME: &str = "p_hold";

fn generate(model: &str, code: impl FnOnce(&Glue<'_>) -> String) -> String {
    let files = vec![("/project/latch.sysml".into(), model.into())];
    let system = Model::parse(files, &Options::default()).unwrap().instantiate("Top").unwrap();
    let sources = Sources { root: "/project".into(), ..Sources::default() };
    code(&Glue::new(&system, &sources).unwrap())
}

#[test]
fn data() {
    assert_snapshot!(generate(MODEL, |glue| glue.data_crate()));
}

#[test]
fn observers() {
    assert_snapshot!(generate(MODEL, |glue| glue.observers_crate(None)));
}

#[test]
fn earlier_observers_are_kept_only_if_they_are_unedited_and_of_the_same_model() {
    let after =
        |model: &str, last: &str| generate(model, |it| it.observers_crate(Some(last.into())));
    let first = generate(MODEL, |glue| glue.observers_crate(None));
    assert_eq!(after(MODEL, &first), first);
    assert_eq!(after(MODEL, &first.replacen("Clause", "Edited", 1)), first);
    assert_eq!(after(MODEL, &format!("{first}// more\n")), first);
    let moved = format!("\n{MODEL}");
    assert_ne!(after(&moved, &first), first);
    assert_eq!(after(&moved, &first), generate(&moved, |glue| glue.observers_crate(None)));
}

#[test]
fn controller() {
    let tests = Path::new("/project/tests.rs");
    assert_snapshot!(generate(MODEL, |glue| glue.controller_crate(tests)));
}

#[test]
fn rust_thread() {
    let code = RustThread {
        name: NAME.into(),
        component: Component::Module("/project/component/mod.rs".into()),
        gumbox: None,
        has_allocator: false,
    };
    assert_snapshot!(generate(MODEL, |glue| glue.thread_crate(THREAD, &code, UnitKind::Thread)));
}

#[test]
fn c_thread() {
    assert_snapshot!(generate(&MODEL.replace("= Rust;", "= C;"), |glue| {
        [glue.c_types(), glue.c_header(THREAD, NAME), glue.c_glue(THREAD, NAME)].join("\n")
    }));
}
