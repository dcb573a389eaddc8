//! A thread is built with the versions that its `Cargo.lock` has.

use std::process::Command;

use super::{car_park_with_site, miscounts, passes, write_site};
use crate::support::{Outcome, Project};

/// Commits the crate `site` as it is, and returns the commit.
fn commit(project: &Project) -> String {
    let script = "git init -q && git add . && \
                  git -c user.name=t -c user.email=t@t.invalid commit -qm site && git rev-parse HEAD";
    let done = Outcome::of(
        Command::new("sh").args(["-c", script]).current_dir(project.root().join("site")),
    );
    assert_eq!(done.status, Some(0), "{done}");
    done.stdout.trim().to_owned()
}

#[test]
fn it_is_honoured_or_each_difference_is_a_caveat() {
    let project = car_park_with_site("{ git = 'URL' }");
    let url = format!("file://{}/site", project.root().display()).replace(' ', "%20");
    project.edit("gate/Cargo.toml", "URL", &url);
    let right = commit(&project);
    write_site(&project, "11");
    commit(&project);
    let run = || project.test("host", &[]);
    miscounts(run());

    let lock = |more: &str| {
        let site = format!("name = 'site'\nversion = '1.0.0'\nsource = 'git+{url}#{right}'");
        project.write("gate/Cargo.lock", format!("version = 4\n[[package]]\n{site}\n{more}"));
    };
    lock("");
    assert!(!passes(run()).stdout.contains("caveat"));
    assert!(!passes(run()).stderr.contains("Locking"));

    // Hyperstep's own crates need `log` 0.4.
    let registry = "registry+https://github.com/rust-lang/crates.io-index";
    lock(&format!("[[package]]\nname = 'log'\nversion = '0.3.9'\nsource = '{registry}'"));
    (run().ends(0, "OK: 4 of 4 tests passed, with 1 caveat"))
        .says("caveat: gate_counter was built with log (0.4.")
        .says("and gate/Cargo.lock has 0.3.9");

    project.write("gate/Cargo.lock", "[[package]]\nname = 'site'");
    run().ends(2, "FAILED: cannot read ").says("gate/Cargo.lock");
    std::fs::remove_file(project.file("gate/Cargo.lock")).unwrap();
    miscounts(run());
}
