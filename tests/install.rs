//! From a pair of binaries to a project that runs.

mod doctor;
mod download;
mod init;
mod solver;

use std::process::Command;

use crate::support::{Outcome, Project};

#[test]
fn completions_cover_both_programs() {
    let folder = Project::empty();
    let complete = |program: &str, line: &str| {
        folder.write("script", folder.run(&["completions", "bash", program]).stdout);
        let script = r#"source ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            function=$(complete -p "$1" | sed -E 's/.*-F ([^ ]+).*/\1/')
            "$function" "$1" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
            echo "${COMPREPLY[@]}""#;
        let mut bash = Command::new("bash");
        bash.args(["-c", script, "bash", program]).args(line.split(' '));
        Outcome::of(bash.current_dir(folder.root())).stdout
    };
    assert_eq!(complete("hyperstep", "doc"), "doctor\n");
    assert_eq!(complete("hyperstep", "test --target s"), "sel4\n");
    assert_eq!(complete("run-tests", "--exa"), "--exact\n");
}
