//! An edit to each of a project's own inputs changes the result.

use std::fs;
use std::process::Command;

use super::{
    PACKAGE, car_park, car_park_with_site, edit_unseen, fails, miscounts, passes, write_site,
};
use crate::support::Project;

/// Projects share Cargo's folder, where cleaning a package cleans all of its name. So each test
/// that causes that has a name of its own.
fn car_park_with_package(name: &str) -> Project {
    let project = car_park_with_site(&format!("{{ path = '../site', package = '{name}' }}"));
    project.write("site/Cargo.toml", format!("{PACKAGE}'{name}'\n"));
    project
}

#[test]
fn c_and_its_headers() {
    let head = "#include \"deep/limit.h\"\n#if __has_include(\"more.h\")\n#define LIMIT 1\n#endif";
    let project = car_park(head, "LIMIT");
    let run = || project.test("host", &[]);
    let header = |limit| format!("#define LIMIT {limit}\n");
    project.edit("hyperstep.toml", "sign.c\"", "sign.c\"\ninclude = [\"near\", \"far\"]");
    project.write("near/other.h", "");
    project.write("far/deep/limit.h", header(0));
    passes(run());

    edit_unseen(&project.file("sign.c"), "> LIMIT", "< LIMIT");
    fails(run());
    edit_unseen(&project.file("sign.c"), "< LIMIT", "> LIMIT");
    passes(run());
    edit_unseen(&project.file("limit.h"), "0", "1");
    fails(run());

    // Each hides the last.
    project.write("near/deep/limit.h", header(0));
    passes(run());
    project.write("src/deep/limit.h", header(1));
    fails(run());
    fs::remove_dir_all(project.root().join("src/deep")).unwrap();
    passes(run());

    project.write("far/more.h", "");
    fails(run());
    project.edit("hyperstep.toml", ", \"far\"", "");
    passes(run());

    let data = project.root().join("limit.bin");
    project.write(&data, [0]);
    let code = format!(".pushsection .rodata\nlimit: .INCBIN {data:?}\n.popsection");
    project.write(
        "near/deep/limit.h",
        format!("__asm__({code:?});\nextern const char limit;\n#define LIMIT limit\n"),
    );
    passes(run());
    project.write(&data, [1]);
    fails(run());
}

#[test]
fn all_that_a_crate_with_a_build_script_reads() {
    let project = car_park_with_package("scripted");
    let run = || project.test("host", &[]);
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=../named.txt");
        let [named, own] = ["../named.txt", "own.txt"].map(|it| std::fs::read_to_string(it).unwrap());
        let made = std::env::var("OUT_DIR").unwrap() + "/made.rs";
        std::fs::write(made, format!("{named} + {own} + 2")).unwrap();
    }"#;
    project.write("site/build.rs", script);
    for file in ["named.txt", "site/own.txt", "included.txt"] {
        project.write(file, "2");
    }
    let made = r#"include!(concat!(env!("OUT_DIR"), "/made.rs"))"#;
    write_site(&project, &format!("{made} + include!(\"../../included.txt\") + 2 "));
    passes(run());
    let again = passes(run());
    assert!(!again.stderr.contains("Compiling"), "{again}");

    // Each edit undoes the effect of the one before.
    edit_unseen(&project.file("named.txt"), "2", "3");
    miscounts(run());
    edit_unseen(&project.file("own.txt"), "2", "1");
    passes(run());
    edit_unseen(&project.file("included.txt"), "2", "3");
    miscounts(run());
    edit_unseen(&project.file("build.rs"), "+ 2", "+ 1");
    passes(run());
    edit_unseen(&project.file("lib.rs"), "+ 2 ", "+ 3 ");
    miscounts(run());

    // Cargo's shared folder remembers the crate, even when the project has forgotten it.
    fs::remove_dir_all(project.root().join("target")).unwrap();
    edit_unseen(&project.file("lib.rs"), "+ 3 ", "+ 2 ");
    passes(run());
}

#[test]
fn a_hidden_file_that_a_script_names_and_a_library_that_it_links() {
    let project = car_park_with_package("linking");
    let (run, vendor) = (|| project.test("host", &[]), project.root().join("vendor"));
    let script = format!(
        r#"fn main() {{
            println!("cargo::rerun-if-changed=../settings");
            println!("cargo::rustc-link-search=native={{}}", {vendor:?});
            println!("cargo::rustc-link-lib=static=rest");
            let value = std::fs::read_to_string("../settings/.config").unwrap();
            println!("cargo::rustc-env=FIRST={{value}}");
        }}"#
    );
    project.write("site/build.rs", script);
    project.write("settings/.config", "5");
    let archive = |value| {
        project.write("vendor/rest.c", format!("int rest(void) {{ return {value}; }}"));
        let mut shell = Command::new("sh");
        shell.args(["-c", "gcc -c rest.c && ar rcs librest.a rest.o"]);
        assert!(shell.current_dir(&vendor).status().unwrap().success());
    };
    archive(5);
    let first = r#"env!("FIRST").parse::<i32>().unwrap()"#;
    write_site(
        &project,
        &format!(r#"extern "C" {{ fn rest() -> i32; }} {first} + unsafe {{ rest() }}"#),
    );
    passes(run());
    archive(6);
    miscounts(run());
    edit_unseen(&project.root().join("settings/.config"), "5", "4");
    passes(run());
}

#[test]
fn a_file_that_the_assembler_reads_for_rust() {
    let project = car_park_with_package("assembled");
    let (run, data) = (|| project.test("host", &[]), project.root().join("spaces.bin"));
    let code =
        format!(".pushsection .rodata\n.globl SPACES\nSPACES: .incbin {data:?}\n.popsection");
    let source = format!(
        "#![no_std]\ncore::arch::global_asm!({code:?});\nextern \"C\" {{ static SPACES: u8; }}\n\
         pub fn spaces() -> i32 {{ unsafe {{ SPACES.into() }} }}\n"
    );
    project.write("site/src/lib.rs", source);
    project.write(&data, [10]);
    passes(run());
    project.write(&data, [11]);
    miscounts(run());
}

#[test]
fn the_model_rust_a_dependency_the_tests_and_the_schedule() {
    let (project, library) = (Project::starter(), Project::empty());
    let run = || project.test("host", &["arrival"]);
    let package = |name| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    library.write("Cargo.toml", package("site"));
    library.write("src/lib.rs", "#![no_std]\npub const CARS: i32 = 1;\n");
    let needs = format!("[dependencies]\nsite = {{ path = {:?} }}\n", library.root());
    project.write("gate/Cargo.toml", package("gate") + &needs);
    project.write("gate/src/component/mod.rs", "pub mod gate_counter_app;\n");
    let code = fs::read_to_string(project.file("counter.rs")).unwrap();
    let code = code.replace("get_arrival())", "get_arrival()) * site::CARS");
    project.write("gate/src/component/gate_counter_app.rs", code);
    project.edit("hyperstep.toml", "src/counter.rs", "gate");
    run().ends(0, "OK: 1 of 1");

    // Each edit has an effect of its own, on top of the earlier ones.
    edit_unseen(&library.file("lib.rs"), "= 1", "= 2");
    run().ends(1, "FAILED: ").says("entering").says("Some(8)");
    project.edit("gate_counter_app.rs", "* site::CARS", "* site::CARS * 2");
    run().ends(1, "FAILED: ").says("entering").says("Some(6)");
    project.edit("CarPark.sysml", "In(cars) + 1 [i32]", "In(cars) + 4 [i32]");
    assert!(!run().ends(1, "FAILED: ").says("Some(6)").stdout.contains("entering"));
    project.edit("tests.rs", "Some(9)", "Some(6)");
    project.edit(
        "tests.rs",
        "api::hstep(1);\n            sys_assert_eq!(inspect::get_gate",
        "api::sstep(1);\n            sys_assert_eq!(inspect::get_gate",
    );
    run().ends(0, "OK: 1 of 1");
    let schedule = "version = 1\nschedule = [\"street_sign\", \"gate_counter\"]";
    project.edit("hyperstep.toml", "version = 1", schedule);
    run().ends(1, "FAILED: ").says("Some(10)");
}
