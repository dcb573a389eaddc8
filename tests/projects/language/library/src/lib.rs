#![no_std]

pub fn sum__developer_gumbox(row: data::Kinds::Row) -> u16 {
    row.iter().copied().map(u16::from).sum()
}
