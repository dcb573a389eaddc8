//! What a report says of its sources, and that an assessor can rebuild its image.

use std::fs;
use std::process::Command;

use hyperstep_support::sha256;
use serde_json::Value;

use crate::support::{Outcome, Project, emulated_target, has_sdk};

fn git(project: &Project, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]);
    let done = Outcome::of(git.args(args).current_dir(project.root()));
    assert_eq!(done.status, Some(0), "{done}");
    done.stdout.trim().to_owned()
}

fn report(project: &Project, args: &[&str]) -> Value {
    let run = project.run(&[&["test", "--message-format", "json"], args].concat());
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run}"))
}

fn image(project: &Project, target: &str) -> String {
    project.run(&["build", "--target", target, "-o", "built.img"]).ends(0, "");
    sha256(&fs::read(project.root().join("built.img")).unwrap())
}

#[test]
fn a_report_names_its_sources_and_an_old_image_is_a_caveat() {
    let (project, target) = (Project::starter(), emulated_target());
    project.write("src/limit.h", "#define LIMIT 0\n");
    project.edit(
        "sign.c",
        "#include \"street_sign.h\"",
        "#include \"limit.h\"\n#include \"street_sign.h\"",
    );
    git(&project, &["init", "-q"]);
    git(&project, &["add", "--", ".", ":!src/limit.h"]);
    git(&project, &["commit", "-qm", "Start"]);
    let is_clean = |args| report(&project, args)["provenance"]["git"]["is_clean"].clone();
    let (hash, built, saved) =
        (image(&project, target), ["--target", target], ["--image", "built.img"]);
    assert_eq!(is_clean(&built), false, "a header is not in the commit");

    git(&project, &["add", "src"]);
    git(&project, &["commit", "-qm", "Add the header"]);
    for args in [&built, &saved] {
        let report = report(&project, args);
        let found = &report["provenance"];
        let inputs = found["inputs"].as_array().unwrap().iter().map(|input| {
            let file = input["file"].as_str().unwrap();
            assert_eq!(input["sha256"], sha256(&fs::read(project.root().join(file)).unwrap()));
            format!("{file} {}", input["role"].as_str().unwrap())
        });
        let expected = [
            "hyperstep.toml settings",
            "src/counter.rs code",
            "src/limit.h code",
            "src/sign.c code",
            "sysml/CarPark.sysml model",
            "tests.rs tests",
        ];
        assert_eq!(Vec::from_iter(inputs), expected);
        assert_eq!(found["git"]["commit"], git(&project, &["rev-parse", "HEAD"]));
        assert_eq!(found["git"]["is_clean"], true, "the image is untracked, and is no input");
        for tool in ["hyperstep", "rustc", "cc", "qemu"] {
            assert!(found["tools"][tool].as_str().is_some_and(|it| it.contains('.')), "{found}");
        }
        assert_eq!(found["tools"]["microkit"].is_string(), target == "sel4");
        assert!(found["crates"].as_array().unwrap().iter().any(|it| it["name"] == "proptest"));
        assert_eq!(report["subject"]["image_sha256"], hash);
        assert_eq!(report["caveats"], serde_json::json!([]));
    }

    git(&project, &["update-index", "--assume-unchanged", "src/limit.h"]);
    project.write("src/limit.h", "#define LIMIT 1\n");
    assert_eq!(is_clean(&built), false, "Git was only told not to look");
    git(&project, &["update-index", "--no-assume-unchanged", "src/limit.h"]);
    git(&project, &["commit", "-qam", "Raise the limit"]);
    assert_eq!(is_clean(&saved), false, "the image is not of that commit");
    (project.run(&["test", "--image", "built.img", "--strict"]).ends(1, "FAILED: "))
        .says("caveat: the image is of other sources: src/limit.h has changed since its build");
}

#[test]
fn the_same_sources_give_the_same_image_in_another_folder_and_after_other_builds() {
    let [here, there] = [Project::example(), Project::example()];
    there.edit(
        "ctl_dosing_app.rs",
        "pub fn new() -> Self {",
        "pub fn new() -> Self { assert!(true);",
    );
    assert_ne!(image(&here, "host"), image(&there, "host"));
    there.edit("ctl_dosing_app.rs", " assert!(true);", "");
    for target in [emulated_target(), "host"] {
        assert_eq!(image(&here, target), image(&there, target), "on {target}");
    }
    // Nor may it depend on where the cache, Cargo's files and the compiler are. An SDK's own programs
    // name the folders of its build, so this looks at the image of `host`.
    let bytes = fs::read(here.root().join("built.img")).unwrap();
    for folder in ["/.cache/", "/.cargo/", "/.rustup/", "/registry/", "a project"] {
        assert_eq!(memchr::memmem::find(&bytes, folder.as_bytes()), None, "{folder}");
    }
}

#[test]
fn so_do_those_of_a_microkit_system() {
    if has_sdk() {
        let original = crate::support::checkout().join("examples/turnstile");
        let here = Project::copy(&original);
        let hash = image(&here, "sel4");
        // The user's own ELFs name their folder, so they are copied and not built again.
        let there = Project::copy(here.root());
        for elf in ["accounts", "gate", "reader"].map(|name| format!("build/{name}.elf")) {
            there.write(&elf, fs::read(here.root().join(&elf)).unwrap());
        }
        for project in [&here, &there] {
            project.edit("hyperstep.toml", "\nbuild =", "\n# build =");
        }
        assert_eq!(image(&here, "sel4"), image(&there, "sel4"));
        assert_ne!(image(&here, "sel4"), hash, "the manifest is an input");
    }
}

#[test]
fn what_no_compiler_lists_makes_an_image_stale_too() {
    let project = Project::starter();
    let code = fs::read_to_string(project.file("counter.rs")).unwrap();
    project.write("counter/src/component/gate_counter_app.rs", code);
    project.write("counter/src/component/mod.rs", "pub mod gate_counter_app;");
    project.edit("hyperstep.toml", "src/counter.rs", "counter");
    let package =
        |name| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    project.write(
        "counter/Cargo.toml",
        package("gate_counter") + "[dependencies]\nlim.path = '../lim'",
    );
    project.write("lim/Cargo.toml", package("lim"));
    project.write("lim/build.rs", "fn main() { std::fs::read(\"spaces.txt\").unwrap(); }");
    project.write("lim/src/lib.rs", "#![no_std]");
    project.write("lim/spaces.txt", "10");
    let stale = |why: &str| {
        project.run(&["test", "--image", "built.img", "--strict"]).ends(1, "FAILED: ").says(why);
    };

    image(&project, "host");
    project.write("lim/spaces.txt", "11");
    stale("lim/spaces.txt has changed");
    project.write("lim/spaces.txt", "10");
    project.write("src/stdint.h", "");
    stale("src/stdint.h has changed");
    fs::remove_file(project.root().join("src/stdint.h")).unwrap();
    project.edit("sign.c", "// Tells", "// .incbin");
    image(&project, "host");
    stale("the files that src/sign.c has the assembler read are not known");
}
