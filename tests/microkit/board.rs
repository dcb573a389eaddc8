//! A lab's board, whose one UART carries both the results and what the domains print.

use std::fs;

use super::containment::{DOMAINS, check_results};
use crate::lab::rig::{Qemu, Rig};
use crate::lab::table;
use crate::support::{Outcome, Project, has_sdk};

fn test_on_board(filters: &[&str]) -> (Project, Outcome) {
    let (project, image) = (Project::empty(), DOMAINS.root().join("debug.img"));
    let load =
        r#"load = { by = "command", run = ["cp", "{image}", "loader.img"], before-power = true }"#;
    project.write("hyperstep.toml", format!("version = 1\n{}", table("virt", load)));
    let _rig = Rig::new(&project, "virt", |wire| {
        let loader = "loader,file=loader.img,addr=0x70000000,cpu-num=0,force-raw=on";
        Qemu::start(&wire.folder, &["-device", loader]).connect(wire);
    });
    let args = ["test", "--board", "virt", "--image", image.to_str().unwrap()];
    let outcome = project.run(&[&args, filters].concat());
    (project, outcome)
}

#[test]
fn the_results_are_those_under_qemu() {
    if has_sdk() {
        let (project, outcome) =
            test_on_board(&["reset::", "api::", "fails::", "misuse::", "after::"]);
        let outcome =
            outcome.ends(1, "FAILED: 34 of 53 tests failed").says("LOG  | console: relay says 77");
        check_results(&DOMAINS, &outcome);

        let log =
            fs::read_dir(project.root().join("target/hyperstep/logs")).unwrap().next().unwrap();
        project
            .run(&["verdict", log.unwrap().path().to_str().unwrap()])
            .ends(1, "FAILED: 34 of 53 tests failed");
    }
}

#[test]
fn a_forged_result_spoils_the_run() {
    if has_sdk() {
        test_on_board(&["forgery::"]).1.ends(3, "FAILED: ");
    }
}
