//! `hyperstep console`, by script and through a pseudo-terminal.

mod refusals;
mod script;
mod terminal;

use std::fs::File;
use std::sync::LazyLock;

use crate::support::{Outcome, Project, checkout};

const TYPES: &str = "
  part def Photo :> Array {
    part :>> Base_Type : Base_Types::Unsigned_8;
    attribute :>> Dimensions = 300;
  }

  part def Ticket :> Data {
    part paid : Base_Types::Boolean;
    part hours : Base_Types::Float_32;
    part serial : Base_Types::Integer_64;
    part saw : Message;
    part photo : Photo;
  }

  part def Counter :> Thread {
    port ticket : EventDataPort { in :>> type : Ticket; }";

/// The starter, with a port that carries every kind of value, and a sign that crashes at 77.
fn car_park(project: Project) -> Project {
    for file in
        ["hyperstep.toml", "tests.rs", "src/counter.rs", "src/sign.c", "sysml/CarPark.sysml"]
    {
        project.write(file, std::fs::read(checkout().join("examples/starter").join(file)).unwrap());
    }
    project.edit("CarPark.sysml", "part def Counter :> Thread {", TYPES);
    project.edit(
        "sign.c",
        "get_vacancies(&vacancies);",
        "get_vacancies(&vacancies);\n    if (vacancies == 77) *(volatile int *)8 = 1;",
    );
    project
}

/// One for the tests that run only on `host`, and change nothing.
fn shared() -> &'static Project {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| {
        let project = car_park(Project::shared("console"));
        project.run(&["build", "--target", "host"]).ends(0, "");
        project
    });
    &PROJECT
}

fn follow(project: &Project, args: &[&str], script: impl AsRef<[u8]>) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    Outcome::of(project.command(&["console"]).args(args).stdin(File::open(&file).unwrap()))
}
