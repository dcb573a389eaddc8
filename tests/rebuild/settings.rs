//! Which checks code is built with, and that no setting of the user's changes them.

use super::{car_park, car_park_with_site, passes, write_site};
use crate::support::{Outcome, Project, has_sdk};

/// Runs with every setting that could turn a check off.
fn run_with_lax_settings(project: &Project) -> Outcome {
    let off = "-Coverflow-checks=off -Cdebug-assertions=off";
    let (cargo, rustc) = (which::which("cargo").unwrap(), which::which("rustc").unwrap());
    let wrapper = project.script("wrapper", &format!("exec \"$@\" {off}"));
    let compiler = project.script("compiler", &format!("exec {rustc:?} \"$@\" {off}"));
    // This stands for a configuration file, which would lie outside the test's folder.
    let overrides = ["overflow-checks", "debug-assertions"]
        .map(|key| format!("--config profile.dev.package.site.{key}=false"));
    project.script("cargo", &format!("exec {cargo:?} {} \"$@\"", overrides.join(" ")));
    let mut command = project.command(&["test", "--target", "host"]);
    command.env("PATH", project.path()).env("RUSTC", compiler).env("RUSTFLAGS", off);
    command.env("RUSTC_WRAPPER", &wrapper).env("CARGO_BUILD_RUSTC_WORKSPACE_WRAPPER", &wrapper);
    command.env("CARGO_ENCODED_RUSTFLAGS", off.replace(' ', "\x1f"));
    command.env("CARGO_PROFILE_DEV_OVERFLOW_CHECKS", "false");
    command.env("CARGO_PROFILE_DEV_DEBUG_ASSERTIONS", "false");
    Outcome::of(command.envs(["CFLAGS", "HOST_CFLAGS"].map(|name| (name, "-fwrapv"))))
}

#[test]
fn rust_keeps_its_checks() {
    let project = car_park_with_site("{ path = '../site' }");
    project.write("site/build.rs", "fn main() {}");
    write_site(&project, "i32::from(core::hint::black_box(u8::MAX) + 11)");
    let overflow = "panicked at site/src/lib.rs:2: attempt to add with overflow";
    run_with_lax_settings(&project).ends(1, "FAILED: ").says(overflow);
    write_site(&project, "debug_assert!(false, \"checked\"); 10");
    run_with_lax_settings(&project).ends(1, "FAILED: ").says("lib.rs:2: checked");

    write_site(&project, "10");
    project.write("gate/.cargo/config.toml", "build.rustflags = ['--cfg', 'fast']");
    passes(project.test("host", &[]))
        .says("caveat: the threads were built without the rustflags of gate/.cargo/config.toml");
    project.write(
        "gate/.cargo/config.toml",
        "env.SPACES = '11'\npaths = ['../fork']\nalias.b = 'build'",
    );
    (project.test("host", &[]).ends(0, "OK: 4 of 4 tests passed, with 2 caveats"))
        .says("without the env of gate/.cargo/config.toml")
        .says("without the paths of gate/.cargo/config.toml");
}

#[test]
fn a_dependency_that_the_manifest_replaces_is_a_caveat() {
    let project = car_park_with_site("{ path = '../site' }");
    project.edit("hyperstep.toml", "version = 1", "version = 1\ndependencies.site.path = 'site'");
    passes(project.test("host", &["--strict"]));
    project.edit("gate/Cargo.toml", "../site", "../elsewhere");
    (project.test("host", &[]).ends(0, "OK: 4 of 4 tests passed, with 1 caveat"))
        .says("caveat: the crate site in hyperstep.toml replaces the one that ships");
}

#[test]
fn c_keeps_its_checks() {
    let project = car_park("static volatile int most = INT32_MAX;", "(most += 1, 0)");
    run_with_lax_settings(&project).ends(1, "FAILED: ").says("attempt to add with overflow");
}

#[test]
fn the_release_configuration_drops_only_the_threads_debug_assertions() {
    if !has_sdk() {
        return;
    }
    let project = car_park_with_site("{ path = '../site' }");
    project.write("site/build.rs", "fn main() {}");
    write_site(&project, "debug_assert!(false, \"in site\"); 10");
    let count = "debug_assert!(self.cars != 1, \"in gate\"); self.cars = (self.cars + change)";
    project.edit("gate_counter_app.rs", "self.cars = (self.cars + change)", count);
    let tests = "use crate::system_tests::{api, inspect};
        crate::system_tests! {
            fn one() { inspect::put_gate_counter_sv_cars(1); api::hstep(1); }
            fn none() { api::hstep(1); }
            #[should_panic] fn own() { debug_assert!(false); }
            fn wraps() {
                crate::system_tests::observe::set_gumbo(false);
                inspect::put_gate_counter_sv_cars(i32::MAX);
                inspect::put_gate_counter_arrival(0);
                api::hstep(1);
            }
        }";
    project.write("tests.rs", tests);
    let release = project.test("sel4", &["--config", "release"]).ends(1, "FAILED: 1 of 4");
    assert!(release.lines_of("wraps")[0].ends_with("attempt to add with overflow"), "{release}");
    project.test("sel4", &[]).ends(1, "FAILED: 3 of 4").says("in gate").says("in site");
}
