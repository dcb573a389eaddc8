//! The observers of real models, from the folder `shared/models` beside the repository.

use std::fs;
use std::path::Path;
use std::process::Command;

use hyperstep_glue::{Glue, Sources};
use hyperstep_model::{Model, Options};
use hyperstep_test_record::shared_path;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Writes a crate of the scratch workspace, unless it is there already.
fn write_crate(workspace: &Path, name: &str, code: &str, dependencies: &str) {
    let runtime =
        |part| format!("hyperstep-{part} = {{ path = {:?} }}\n", Path::new(CHECKOUT).join(part));
    let manifest = format!(
        "package = {{ name = {name:?}, edition = '2024' }}\nlib.path = 'lib.rs'\n[dependencies]\n{}{}{dependencies}",
        runtime("ports"),
        runtime("observers"),
    );
    fs::create_dir_all(workspace.join(name)).unwrap();
    for (file, text) in [("Cargo.toml", &*manifest), ("lib.rs", code)] {
        let file = workspace.join(name).join(file);
        if fs::read_to_string(&file).ok().as_deref() != Some(text) {
            fs::write(file, text).unwrap();
        }
    }
}

/// The line of each named clause, found by its first words and not by the parser.
fn clause_lines(text: &str) -> impl Iterator<Item = usize> {
    let is_clause = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        match words[..] {
            ["case" | "inv", ..] | ["assume" | "guarantee", _] if !line.contains(';') => true,
            ["case" | "inv" | "assume" | "guarantee", name, ref rest @ ..] => {
                name.ends_with(':') || rest.first().is_some_and(|next| next.starts_with([':', '"']))
            }
            _ => false,
        }
    };
    (1..).zip(text.lines()).filter(move |(_, line)| is_clause(line)).map(|(number, _)| number)
}

#[test]
fn every_clause_compiles_to_an_observer() {
    let Some(models) = shared_path("models") else { return };
    let workspace = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shared observers");
    let (mut members, mut clauses, mut missing) = (Vec::new(), 0, Vec::new());
    let folders = fs::read_dir(models).unwrap().map(|entry| entry.unwrap().path());
    for root in folders.filter(|path| path.is_dir() && !path.ends_with("fan-in")) {
        let mut files: Vec<_> = fs::read_dir(&root).unwrap().map(|it| it.unwrap().path()).collect();
        files.sort();
        let model = Model::load(&files, &Options::default()).unwrap();
        let system = model.instantiate(&model.roots()[0]).unwrap();
        let name = root.file_name().unwrap().to_str().unwrap().to_owned();
        let sources = Sources { root, ..Sources::default() };
        let glue = Glue::new(&system, &sources).unwrap();
        let observers = glue.observers_crate(None);
        for file in &files {
            for line in clause_lines(&fs::read_to_string(file).unwrap()) {
                let place = format!("{}:{line}", file.file_name().unwrap().display());
                clauses += 1;
                if !observers.contains(&format!("place: {place:?}")) {
                    missing.push(place);
                }
            }
        }
        let data = format!("{name}-data");
        write_crate(&workspace, &data, &glue.data_crate(), "");
        let dependency = format!("data = {{ package = {data:?}, path = '../{data}' }}");
        write_crate(&workspace, &name, &observers, &dependency);
        members.push(name);
    }
    assert!(clauses > 0 && missing.is_empty(), "of {clauses} clauses, no observer has {missing:?}");

    let manifest = format!("workspace = {{ resolver = '3', members = {members:?} }}");
    fs::write(workspace.join("Cargo.toml"), manifest).unwrap();
    fs::copy(Path::new(CHECKOUT).join("Cargo.lock"), workspace.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--offline", "--target-dir", "target"]).current_dir(&workspace);
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    println!("{clauses} clauses of {} models compiled", members.len());
}
