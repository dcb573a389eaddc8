//! The loads and stores that the supervisor carries out for an emulated UART.

#[derive(Debug, Default, PartialEq)]
#[repr(C)]
struct Access {
    step: i64,
    value: u8,
    base: u8,
    bytes: u8,
    signed_bits: u8,
    is_store: bool,
}

unsafe extern "C" {
    safe fn access_decode(instruction: u32, access: &mut Access) -> bool;
    safe fn access_loaded(access: &Access, value: u64) -> u64;
}

fn decode(instruction: u32) -> Option<Access> {
    let mut access = Access::default();
    access_decode(instruction, &mut access).then_some(access)
}

#[test]
fn each_form_with_one_register_is_decoded() {
    // Each moves register 1, at an address in register 2. Memory holds 0x8081_8283.
    for (instruction, step, loaded) in [
        (0xb940_1841, 0, Some(0x8081_8283)), // ldr w1, [x2, #24]
        (0x3940_0041, 0, Some(0x83)),        // ldrb w1, [x2]
        (0x79c0_0041, 0, Some(0xffff_8283)), // ldrsh w1, [x2]
        (0xb980_0041, 0, Some(0xffff_ffff_8081_8283)), // ldrsw x1, [x2]
        (0xb85f_c041, 0, Some(0x8081_8283)), // ldur w1, [x2, #-4]
        (0xb85f_cc41, -4, Some(0x8081_8283)), // ldr w1, [x2, #-4]!
        (0xb863_6841, 0, Some(0x8081_8283)), // ldr w1, [x2, x3]
        (0x88df_fc41, 0, Some(0x8081_8283)), // ldar w1, [x2]
        (0xb800_8441, 8, None),              // str w1, [x2], #8
        (0x889f_fc41, 0, None),              // stlr w1, [x2]
    ] {
        let access = decode(instruction).unwrap();
        assert_eq!((access.value, access.base, access.step), (1, 2, step), "{instruction:x}");
        assert_eq!(
            (!access.is_store).then(|| access_loaded(&access, 0x8081_8283)),
            loaded,
            "{instruction:x}"
        );
    }
}

#[test]
fn any_other_instruction_is_refused() {
    // ldr x1, ldp w1, ldr s1, ldadd w3, ldxr w1 and nop.
    for instruction in
        [0xf940_0041, 0x2940_0c41, 0xbd40_0041, 0xb823_0041, 0x885f_7c41, 0xd503_201f]
    {
        assert_eq!(decode(instruction), None, "{instruction:x}");
    }
}
