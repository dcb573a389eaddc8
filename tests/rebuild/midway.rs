//! A file that changes in mid-build never leaves a result for code that is not on the disk.

use super::{car_park, car_park_with_site, fails, miscounts, passes, write_site};
use crate::support::{Outcome, Project};

/// While the file `armed` exists, `tool` runs between `before` and `after` if its arguments have
/// `word`. These are shell commands, which run in the project's folder.
fn intercept(project: &Project, tool: &str, word: &str, before: &str, after: &str) {
    let (real, root) = (which::which(tool).unwrap(), project.root());
    project.write("armed", "");
    project.script(
        tool,
        &format!(
            "case \"$*\" in *{word}*) ;; *) exec {real:?} \"$@\" ;; esac\n\
             [ -e {root:?}/armed ] || exec {real:?} \"$@\"\n\
             (cd {root:?}; {before})\n{real:?} \"$@\"; status=$?\n(cd {root:?}; {after})\nexit $status"
        ),
    );
}

fn run(project: &Project) -> Outcome {
    Outcome::of(project.command(&["test", "--target", "host"]).env("PATH", project.path()))
}

#[test]
fn rust_that_is_right_only_while_it_is_compiled() {
    let project = car_park_with_site("{ path = '../site' }");
    std::fs::rename(project.root().join("site/src"), project.root().join("right")).unwrap();
    let swaps = [
        (
            "cp -p site/src/lib.rs wrong.rs; cp right/lib.rs site/src",
            "cp -p wrong.rs site/src/lib.rs",
        ),
        ("mv site/src wrong; mv right site/src", "mv site/src right; mv wrong site/src"),
    ];
    for ((before, after), spaces) in swaps.into_iter().zip(["11", "12"]) {
        write_site(&project, spaces);
        intercept(&project, "rustc", "site/src/lib.rs", before, &format!("{after}; rm armed"));
        miscounts(run(&project)).says("so the build starts over");
        assert!(!miscounts(run(&project)).stderr.contains("Compiling"));
    }

    // The build is cut short, so nothing looks at the sources after the compiler.
    write_site(&project, "13");
    let (before, after) = swaps[0];
    let end = format!("{after}; rm armed; kill -9 $(ps -o ppid= -p $PPID)");
    intercept(&project, "rustc", "site/src/lib.rs", before, &end);
    assert_eq!(run(&project).status, None);
    miscounts(run(&project));

    write_site(&project, "10");
    intercept(&project, "rustc", "site/src/lib.rs", "echo >>site/src/lib.rs", ":");
    run(&project).ends(2, "FAILED: ").says("lib.rs keeps changing during the build");
}

#[test]
fn a_header_the_tests_or_the_model() {
    let project = car_park("#include \"limit.h\"", "LIMIT");
    project.write("src/limit.h", "#define LIMIT 1\n");
    let (before, after) = ("sed -i s/1/0/ src/limit.h", "sed -i s/0/1/ src/limit.h; rm armed");
    intercept(&project, "cc", "src/sign.c", before, after);
    fails(run(&project)).says("src/limit.h, so the build starts over");

    // The Rust has been compiled by then.
    project.write("src/limit.h", "#define LIMIT 0\n");
    intercept(&project, "cc", "src/sign.c", "sed -i 's/Some(9)/Some(8)/' tests.rs", "rm armed");
    run(&project).ends(1, "FAILED: ").says("tests.rs, so the build starts over");

    project.edit("tests.rs", "Some(8)", "Some(9)");
    project.write("src/limit.h", "#define LIMIT (0)\n");
    intercept(
        &project,
        "cc",
        "src/sign.c",
        "echo | tee -a tests.rs >>sysml/CarPark.sysml",
        "rm armed",
    );
    run(&project).ends(2, "FAILED: sysml/CarPark.sysml changed during the build");
    passes(run(&project));
}
