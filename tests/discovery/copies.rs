//! Backups and editors' leftovers, which must never be tested in place of the original.

use std::fs;
use std::os::unix::fs::symlink;

use super::{TREE, choose, chosen, duplicate};
use crate::support::Project;

#[test]
fn a_copy_of_the_model_loses_even_if_only_it_fits_the_tree() {
    let project = Project::example();
    for copy in ["sysml_old", "sysml.bak", "sysml copy", "sysml_rust"] {
        duplicate(&project, "sysml", copy);
    }
    chosen(&project, &[]).says("from sysml\n").says("sysml_old is left out as a copy");
    chosen(&project, &["-C", "sysml_old"]).says("from sysml_old\n");

    let added = "part def InfusionPump :> System {
        part extra : Process { attribute :>> Domain = 9; part t : Thread {
            attribute :>> Dispatch_Protocol = Periodic; } }";
    project.edit("sysml/Infusion.sysml", "part def InfusionPump :> System {", added);
    let verdict = "FAILED: drift: the C thread extra_t has no code";
    choose(&project, &[]).ends(2, verdict).says("from sysml\n");
    project.run(&["check"]).ends(2, "FAILED: 1 of 5 root systems did not check");
}

#[test]
fn models_that_only_a_name_could_tell_apart_are_a_tie() {
    let project = Project::example();
    let rename = |from, to| fs::rename(project.root().join(from), project.root().join(to)).unwrap();
    duplicate(&project, "sysml", "sysmlv2");
    choose(&project, &[]).ends(2, "FAILED: the model may be sysml or sysmlv2");
    rename("sysml", "sysml_new");
    rename("sysmlv2", "sysml_old");
    choose(&project, &[]).ends(2, "FAILED: the model may be sysml_new or sysml_old");
    rename("sysml_new", "model");
    choose(&project, &[]).ends(2, "FAILED: the model may be sysml_old or that of model/");
}

#[test]
fn a_twin_takes_a_tree_that_is_in_its_languages() {
    let project = Project::example();
    duplicate(&project, "sysml", "sysml_rust");
    let file = project.file("sysml/Threads.sysml");
    let in_c = fs::read_to_string(&file).unwrap().replace("Languages::Rust", "Languages::C");
    fs::write(file, in_c.replace("= Rust;", "= C;")).unwrap();
    chosen(&project, &[]).says("from sysml_rust\n");
}

#[test]
fn a_copy_of_a_file_of_the_model_is_an_error_or_is_not_read() {
    let project = Project::example();
    let text = fs::read(project.file("Infusion.sysml")).unwrap();
    for leftover in
        ["Infusion.sysml.orig", "Infusion.sysml~", "#Infusion.sysml#", "._Infusion.sysml"]
    {
        project.write(format!("sysml/{leftover}"), &text);
    }
    chosen(&project, &[]);
    project.write("sysml/Infusion_BACKUP_71.sysml", &text);
    choose(&project, &[]).ends(2, "FAILED: ").says("more than one root system is named");
}

#[test]
fn a_copy_of_the_tree_is_a_tie_even_if_only_it_fits_the_model() {
    let project = Project::example();
    duplicate(&project, TREE, "hamr/microkit_mcs.orig");
    let tie = "FAILED: the tree may be hamr/microkit_mcs or hamr/microkit_mcs.orig";
    project.write(format!("{TREE}/components/new_pump/src/new_pump_user.c"), "");
    choose(&project, &[]).ends(2, tie);
    fs::remove_dir_all(project.root().join(TREE).join("crates/iv_sensor")).unwrap();
    choose(&project, &[]).ends(2, tie);
}

#[test]
fn links_that_lead_nowhere_and_leftover_folders_change_nothing() {
    let project = Project::example();
    let code = format!("{TREE}/crates/iv_sensor");
    duplicate(&project, &code, &format!("{code}.bak"));
    let tests = format!("{TREE}/crates/test_controller/src/system_tests");
    for folder in [".", "sysml", "hamr", &format!("{code}/src/component"), &tests] {
        for (name, to) in
            [(".#x.sysml", "me@box.1"), ("gone.sysml", "no"), ("gone.rs", "no"), ("knot", "knot")]
        {
            symlink(to, project.root().join(folder).join(name)).unwrap();
        }
    }
    symlink(".", project.root().join("sysml/here")).unwrap();
    project.test("host", &[]).ends(0, "OK: ");
}
