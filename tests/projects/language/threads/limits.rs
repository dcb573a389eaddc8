use crate::bridge::limits_r_t_api::*;
use data::Kinds::{Every, Mode};

pub struct limits_r_t;

impl limits_r_t {
    pub fn new() -> Self {
        Self
    }

    pub fn initialize(&mut self, _: &mut limits_r_t_Application_Api<impl limits_r_t_Put_Api>) {}

    pub fn timeTriggered(
        &mut self,
        api: &mut limits_r_t_Application_Api<impl limits_r_t_Full_Api>,
    ) {
        let high = api.get_high();
        macro_rules! end {
            ($ty:ty) => {
                if high {
                    <$ty>::MAX
                } else {
                    <$ty>::MIN
                }
            };
        }
        let mut made = Every {
            b: high,
            c: end!(u8),
            i8: end!(i8),
            i16: end!(i16),
            i32: end!(i32),
            i64: end!(i64),
            u8: end!(u8),
            u16: end!(u16),
            u32: end!(u32),
            u64: end!(u64),
            f32: end!(f32),
            f64: end!(f64),
            text: core::array::from_fn(|index| if index < 100 { end!(u8) } else { 0 }),
            mode: if high { Mode::High } else { Mode::Off },
        };
        match api.get_flaw() {
            1 => made.b ^= true,
            2 => made.c ^= 1,
            3 => made.i8 ^= 1,
            4 => made.i16 ^= 1,
            5 => made.i32 ^= 1,
            6 => made.i64 ^= 1,
            7 => made.u8 ^= 1,
            8 => made.u16 ^= 1,
            9 => made.u32 ^= 1,
            10 => made.u64 ^= 1,
            11 => made.f32 = f32::from_bits(made.f32.to_bits() ^ 1),
            12 => made.f64 = f64::from_bits(made.f64.to_bits() ^ 1),
            13 => made.text[99] ^= 1,
            14 => made.mode = Mode::Low,
            _ => {}
        }
        let same = api.get_given() == made;
        api.put_made(made);
        api.put_same(same);
    }
}
