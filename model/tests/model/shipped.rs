//! The model as HAMR reads it, which is what ships.

use crate::support::*;

#[test]
fn a_stack_is_whole_pages_and_no_more_than_microkit_allows() {
    let with = |size: &str| thread("", &format!("attribute :>> Stack_Size = {size};"));
    for (size, bytes) in [("1 [byte]", 4096), ("4097 [byte]", 8192), ("16 [MiB]", 16 << 20)] {
        assert_eq!(accept(&with(size)).threads[0].stack_bytes, bytes);
    }
    refuse(&with("«16777217 [byte]»"), "Microkit refuses");
}
