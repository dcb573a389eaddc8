//! Real models, from the folder `shared/models` beside the repository.

use std::fs;

use hyperstep_model::{Model, Options};
use hyperstep_test_record::shared_path;

fn load(name: &str) -> Option<Model> {
    let entries = fs::read_dir(shared_path("models")?.join(name)).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    Some(Model::load(&files, &Options::default()).unwrap())
}

#[test]
fn real_models_check() {
    for (name, root, threads) in [
        ("data-array", "top_impl", 3),
        ("datatypes", "Sys_i", 2),
        ("firewall", "seL4_i", 3),
        ("isolette", "Isolette_Single_Sensor", 11),
        ("pure-event", "top_impl", 2),
        ("queues", "top_impl", 4),
        ("sporadic-event", "top_impl", 4),
        ("structs-arrays", "Sys_i", 2),
        ("temp-control", "TempControlSystem", 3),
        ("vm", "top_impl", 2),
    ] {
        let Some(model) = load(name) else { continue };
        assert_eq!(model.roots(), [root]);
        assert_eq!(model.instantiate(root).unwrap().threads.len(), threads, "{name}");
    }
}

#[test]
fn fan_in_is_refused_at_the_second_connection() {
    let Some(model) = load("fan-in") else { return };
    assert_eq!(model.roots(), ["S1", "S2", "S3"]);
    for root in model.roots() {
        let errors = model.instantiate(&root).unwrap_err();
        let [error] = errors.as_slice() else { panic!("{errors:#}") };
        let location = error.location().unwrap();
        let text = fs::read_to_string(&location.file).unwrap();
        assert!(error.to_string().starts_with("fan-in"));
        assert!(text[location.span.clone()].starts_with("connection d2"));
    }
}
