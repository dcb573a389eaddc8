//! Which Z3 `setup` installs, and which one the other commands take.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::{env, iter};

use crate::support::{Outcome, Project};

#[test]
fn setup_installs_the_tested_z3_although_another_is_on_the_path() {
    let home = Project::empty();
    let script = |path: &str, text: &str| {
        home.write(path, format!("#!/bin/sh\n{text}\n"));
        fs::set_permissions(home.root().join(path), Permissions::from_mode(0o755)).unwrap();
    };
    script("bin/z3", "echo Z3 version 4.8.12 - 64 bit");
    // This Python has sdfgen, and its pip installs a Z3 of the version that it is asked for.
    script(
        "hyperstep/python/bin/python",
        r#"for last; do :; done
        case "$last" in z3-solver==*)
            version=${last#*==} z3="${0%/*}/z3"
            printf '#!/bin/sh\necho Z3 version %s - 64 bit\n' "${version%.*}" > "$z3"
            chmod +x "$z3"
        esac"#,
    );
    let path = env::var_os("PATH").unwrap();
    let folders = iter::once(home.root().join("bin")).chain(env::split_paths(&path));
    let path = env::join_paths(folders).unwrap();
    let run = |args: &[&str]| {
        Outcome::of(home.command(args).env("PATH", &path).env("XDG_CACHE_HOME", home.root()))
    };
    let doctor = || run(&["doctor", "--target", "host"]);

    doctor().says("untested Z3           Z3 version 4.8.12");
    run(&["setup"]).says("Installing z3-solver");
    doctor().says("ok       Z3 ");
    assert!(!run(&["setup"]).says("Ready Z3").stderr.contains("Installing z3"));

    // As an older Hyperstep may have left it.
    script("hyperstep/python/bin/z3", "echo Z3 version 4.15.0 - 64 bit");
    run(&["setup"]).says("Installing z3-solver");
}
