//! The reports of a search and of a proof.

use super::*;

fn of(project: &Project, args: &str) -> Reports {
    Reports::of(project.command(&[]).args(args.split(' ')).args(["--report", "page.html"]))
}

fn page(project: &Project) -> String {
    fs::read_to_string(project.root().join("page.html")).unwrap()
}

#[test]
fn a_finding_has_its_test_its_clause_and_its_timeline() {
    let project = Project::example();
    project.edit("iv_sensor_app.rs", "LIMIT: i32 = 20", "LIMIT: i32 = 21");
    let reports = of(&project, "fuzz --seed 1");
    reports.ends(1, "failed", "CEP_Post iv_sensor hp=20 slot=4");
    assert_eq!(cases(&reports.xml), ["fuzz::search with --seed 1 failure"]);
    assert!(
        reports.xml.contains("clause occludedAtTheLimit")
            && reports.xml.contains("fn found_by_seed_1")
    );
    let finding = &reports.json["searches"][0]["finding"];
    assert!(reports.run.stderr.contains(finding["function"].as_str().unwrap()));
    assert_eq!(finding["test"]["findings"][0]["clauses"][0]["name"], "occludedAtTheLimit");
    let last = finding["test"]["timeline"]["steps"].as_array().unwrap().last().unwrap();
    assert_eq!((&last["thread"], &last["is_failure"]), (&"iv_sensor".into(), &true.into()));
    assert!(page(&project).contains("CEP_Post iv_sensor hp=20 slot=4"));
}

#[test]
fn a_search_or_a_proof_that_decides_nothing_leaves_no_old_pass() {
    let project = Project::example();
    of(&project, "prove").ends(0, "passed", "42 of 42 conditions proved");
    let passed = page(&project);
    for (args, code, status) in [
        ("prove --list", 0, "listed"),
        ("prove --emit smt2 out", 0, "listed"),
        ("prove --solver /bin/true", 3, "untrusted"),
        ("prove --bogus", 2, "refused"),
        ("prove absent.c", 2, "refused"),
        ("fuzz --tests any.rs", 2, "refused"),
    ] {
        project.write("page.html", &passed);
        let reports = of(&project, args);
        reports.ends(code, status, "");
        assert_eq!(cases(&reports.xml), ["hyperstep::(run) error"]);
        assert!(!page(&project).contains("<h1>Passed"), "{args}");
    }
    // A solver that kills the driver.
    project.write("page.html", &passed);
    project.write("killed.xml", STALE);
    let solver = project.script("killer", "kill -9 $PPID");
    let args = ["prove", "--junit", "killed.xml", "--report", "page.html", "--solver"];
    assert_eq!(Outcome::of(project.command(&args).arg(solver)).status, None);
    assert_eq!(cases(&read_junit(&project.root().join("killed.xml"))), ["hyperstep::(run) error"]);
    assert!(passed.contains("<h1>Passed") && !page(&project).contains("<h1>Passed"));
}

#[test]
fn a_clause_is_proved_only_if_all_that_it_needs_is() {
    const CLAUSES: [(&str, &str); 7] = [
        ("Pump::Order", "lastsAFrame"),
        ("ctl_dosing", "keepsRate"),
        ("ui_display", "darkWhenIdle"),
        ("ui_display", "amountInRange"),
        ("drv_motor", "withinTravel"),
        ("nominal/No_Dose_Is_Lost", "at END"),
        ("nominal/Occlusion_Stops_The_Pump", "at END"),
    ];
    let words = |project: &Project, args| {
        let reports = of(project, args);
        CLAUSES.map(|(owner, name)| reports.words(owner, name)).join(",")
    };
    let project = Project::example();
    assert_eq!(words(&project, "prove"), "assumed,assumed,proved,proved,proved,proved,proved");
    let some = "prove --assume ui_display --property No_Dose_Is_Lost";
    assert_eq!(words(&project, some), "assumed,assumed,assumed,proved,proved,proved,");

    // Nothing follows from a contract that its code breaks.
    project.edit("ui_display_user.c", "return Red;", "return Green;");
    let doubted = "assumed,assumed,unproved,unproved,unproved,unproved,unproved";
    assert_eq!(words(&project, "prove"), doubted);

    // One false assertion undoes its whole property, and no other.
    let project = Project::example();
    let dark = "implies panel.lamp == Pump::Lamp.Green;\n          at actuated";
    project.edit("Infusion.sysml", &dark.replace("Green", "Red"), dark);
    assert_eq!(words(&project, "prove"), "assumed,assumed,proved,proved,proved,proved,unproved");
}
