//! On seL4, a thread cannot write into another's memory.

use std::fs;

use super::{CRASHED, passes, prints};
use crate::support::{Project, has_sdk};

/// A count of zero or less makes the sign write to the address that the count picks.
const STRAY_WRITE: &str = "get_vacancies(&vacancies);
    static volatile uintptr_t addresses[] = {ADDRESSES};
    if (vacancies <= 0) { *(volatile int32_t *)addresses[-vacancies] = 7; }";

/// The memory that Microkit was told to map into a thread's domain, as `(region, address)`.
fn maps(project: &Project, thread: &str) -> Vec<(String, u64)> {
    let file = project.root().join("target/hyperstep/sel4-qemu_virt_aarch64-debug/test.system");
    let text = fs::read_to_string(file).unwrap();
    let system = roxmltree::Document::parse(&text).unwrap();
    let is_it = |it: &roxmltree::Node| it.attribute("name").is_some_and(|it| it.ends_with(thread));
    let domain = system.descendants().find(is_it).unwrap();
    let map = |map: roxmltree::Node| {
        let [region, address] = ["mr", "vaddr"].map(|it| map.attribute(it).unwrap());
        (region.into(), u64::from_str_radix(&address[2..], 16).unwrap())
    };
    domain.children().filter(|child| child.has_tag_name("map")).map(map).collect()
}

#[test]
fn a_write_into_another_threads_memory_is_a_fault_of_the_writer() {
    if !has_sdk() {
        return;
    }
    let project = Project::starter();
    project.test("sel4", &[]).ends(0, "OK: 4 of 4");
    assert!(project.has_booted_sel4());

    // The sign writes to each of the counter's regions, one of which is a queue that it may read.
    let counters = maps(&project, "gate_counter");
    for kind in ["stack", "mailbox", "queue", "snapshot"] {
        assert!(counters.iter().any(|map| map.0.starts_with(kind)), "no {kind} in {counters:?}");
    }
    let addresses = Vec::from_iter(counters.iter().map(|map| format!("{:#x}", map.1)));
    let stray_write = STRAY_WRITE.replace("ADDRESSES", &addresses.join(", "));
    project.edit("sign.c", "get_vacancies(&vacancies);", &stray_write);
    let writes = (0..addresses.len()).map(|index| {
        format!(
            "fn write_{index}() {{
                observe::set_gumbo(false);
                api::run_to_thread(inspect::channels::street_sign_MON);
                inspect::put_gate_counter_vacancies(-{index});
                api::hstep(1);
            }}"
        )
    });
    let tests = format!(
        "use crate::system_tests::{{api, inspect, observe}};
        crate::system_tests! {{
            {}
            fn afterwards() {{
                inspect::put_gate_counter_arrival(0);
                api::hstep(1);
                crate::sys_assert_eq!(inspect::get_gate_counter_vacancies(), Some(9));
            }}
        }}",
        String::from_iter(writes)
    );
    project.write("tests.rs", tests);

    let verdict = format!("FAILED: {} of {} tests failed", addresses.len(), addresses.len() + 1);
    let run = project.test("sel4", &[]).ends(1, &verdict);
    assert_eq!(maps(&project, "gate_counter"), counters, "the edit moved the counter's memory");
    let place = project.place("sign.c", "= 7;");
    for (index, address) in addresses.iter().enumerate() {
        let fail = format!(
            "FAIL  thread street_sign crashed on a bad memory access at {address} \
             in street_sign_timeTriggered ({place})"
        );
        prints(&run, &format!("write_{index}"), &[&fail, CRASHED]);
    }
    passes(&run, "afterwards");
}
