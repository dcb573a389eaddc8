//! The glue that ships. Like HAMR's, it keeps the thread in `app`, and loops after a panic.

#![no_std]
#![allow(nonstandard_style, static_mut_refs)]

mod bridge;
mod component;
mod logging;

use bridge::b_counter_api::b_counter_Application_Api;
use component::b_counter_app::b_counter;

pub mod Mill {
    #[repr(C)]
    pub struct Sack {
        pub open: bool,
        pub grains: i64,
    }
}

static mut app: Option<b_counter> = None;

#[no_mangle]
pub extern "C" fn b_counter_initialize() {
    let mut thread = b_counter::new();
    thread.initialize(&mut b_counter_Application_Api(()));
    unsafe { app = Some(thread) };
}

#[no_mangle]
pub extern "C" fn b_counter_timeTriggered() {
    if let Some(thread) = unsafe { app.as_mut() } {
        thread.timeTriggered(&mut b_counter_Application_Api(()));
        logging::trace(thread.total);
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    logging::print(format_args!("PANIC: {info:#?}\n"));
    loop {}
}
