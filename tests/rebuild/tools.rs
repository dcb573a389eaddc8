//! A change to a compiler, or to what it takes from the environment, changes the result.

use super::{car_park, edit_unseen, fails, passes};
use crate::support::{Outcome, Project};

fn run(project: &Project, variables: &[(&str, &str)]) -> Outcome {
    let mut command = project.command(&["test", "--target", "host"]);
    Outcome::of(command.env("PATH", project.path()).envs(variables.iter().copied()))
}

#[test]
fn the_c_compiler_the_programs_behind_it_and_rustc() {
    let project = car_park("#ifndef LIMIT\n#define LIMIT 0\n#endif", "LIMIT");
    let (cc, rustc) = (which::which("cc").unwrap(), which::which("rustc").unwrap());
    passes(run(&project, &[]));
    let wrapper = project.script("cc", &format!("exec {cc:?} -DLIMIT=1 \"$@\""));
    fails(run(&project, &[]));
    edit_unseen(&wrapper, "LIMIT=1", "LIMIT=0");
    passes(run(&project, &[]));

    // From here on, the program on the `PATH` stays the same.
    let inner = project.script("inner", &format!("exec {cc:?} -DLIMIT=0 \"$@\""));
    let found = Outcome::of(std::process::Command::new(&cc).arg("-print-prog-name=cc1")).stdout;
    let cc1 = project.script("cc1", &format!("exec {:?} \"$@\" -DUNUSE=0", found.trim()));
    project.script("cc", &format!("exec {inner:?} -B {:?} \"$@\"", project.root().join("bin/")));
    passes(run(&project, &[]));
    edit_unseen(&inner, "LIMIT=0", "LIMIT=1");
    fails(run(&project, &[]));
    edit_unseen(&cc1, "UNUSE", "LIMIT");
    passes(run(&project, &[]));
    project.script("as", "echo another assembler >&2; exit 1");
    run(&project, &[]).ends(2, "FAILED: ").says("another assembler");

    // A compiler that worked would build every shared crate anew.
    let newer = format!(
        "case \"$*\" in\n-vV) {rustc:?} -vV | sed 's/^commit-date: 2/commit-date: 3/; 1s/ 20/ 30/';;\n\
         *--emit=*) echo another rustc >&2; exit 1;;\n*) exec {rustc:?} \"$@\";;\nesac"
    );
    project.script("rustc", &newer);
    run(&project, &[]).ends(2, "FAILED: ").says("another rustc");
}

#[test]
fn the_folders_of_headers_in_the_environment() {
    let project = car_park("#include <limit.h>", "LIMIT");
    project.write("right/limit.h", "#define LIMIT 0\n");
    project.write("wrong/limit.h", "#define LIMIT 1\n");
    for variable in ["CPATH", "C_INCLUDE_PATH"] {
        fails(run(&project, &[(variable, "wrong")]));
        passes(run(&project, &[(variable, "new:right")]));
    }
    project.write("new/limit.h", "#define LIMIT 1\n");
    fails(run(&project, &[("C_INCLUDE_PATH", "new:right")]));
}
