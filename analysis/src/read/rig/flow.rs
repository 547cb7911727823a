//! Where control goes after an instruction of Thumb or RV32.

use crosstab_core::rig::riscv_jump;

/// Gives the size and the flow of the instruction that the bytes begin with.
pub(super) type Decode = fn(&[u8]) -> Option<(u64, Flow)>;

/// Where control goes after an instruction. Offsets count from its address plus 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    /// This many of the next instructions are conditional.
    IfThen(u32),
    Branch {
        offset: i32,
        always: bool,
    },
    Call(i32),
    /// A return, a trap, or a jump through a table, whose targets have probes of their own.
    Leave,
}

/// The size and the flow of the Thumb instruction that `bytes` begin with.
pub(super) fn thumb(bytes: &[u8]) -> Option<(u64, Flow)> {
    let half = |at: usize| Some(u32::from(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
    let signed = |value: u32, bits: u32| (value << (32 - bits)) as i32 >> (32 - bits);
    let first = half(0)?;
    if first < 0xe800 {
        let flow = match first {
            // BX, ADD PC or MOV PC, POP with PC, and UDF.
            _ if first & 0xff80 == 0x4700 || first & 0xfd87 == 0x4487 => Flow::Leave,
            0xbd00..=0xbdff | 0xde00..=0xdeff => Flow::Leave,
            0xbf00..=0xbfff if first & 15 != 0 => Flow::IfThen(4 - first.trailing_zeros()),
            // CBZ and CBNZ.
            _ if first & 0xf500 == 0xb100 => Flow::Branch {
                offset: (first >> 3 & 0x40 | first >> 2 & 0x3e) as i32,
                always: false,
            },
            0xd000..=0xddff => Flow::Branch { offset: signed(first << 1, 9), always: false },
            0xe000..=0xe7ff => Flow::Branch { offset: signed(first << 1, 12), always: true },
            _ => Flow::Next,
        };
        return Some((2, flow));
    }
    let second = half(2)?;
    let (sign, j1, j2, low) =
        (first >> 10 & 1, second >> 13 & 1, second >> 11 & 1, (second & 0x7ff) << 1);
    let far = signed(
        sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22 | (first & 0x3ff) << 12 | low,
        25,
    );
    let flow = match (first & 0xf800, second & 0xd000) {
        (0xf000, 0xd000) => Flow::Call(far),
        (0xf000, 0x9000) => Flow::Branch { offset: far, always: true },
        (0xf000, 0x8000) if first & 0x380 != 0x380 => {
            let offset = signed(sign << 20 | j2 << 19 | j1 << 18 | (first & 0x3f) << 12 | low, 21);
            Flow::Branch { offset, always: false }
        }
        // TBB or TBH, LDM with PC, and LDR PC.
        _ if first & 0xfff0 == 0xe8d0 && second & 0xffe0 == 0xf000 => Flow::Leave,
        _ if matches!(first & 0xffd0, 0xe890 | 0xe910) && second & 0x8000 != 0 => Flow::Leave,
        _ if first & 0xff70 == 0xf850 && second >> 12 == 15 => Flow::Leave,
        _ => Flow::Next,
    };
    Some((4, flow))
}

/// The constant of the `MOVW` that `bytes` begin with, which may be the low half of an address.
pub(super) fn thumb_low_half(bytes: &[u8]) -> Option<u16> {
    let &[a, b, c, d] = bytes.first_chunk()?;
    let (first, second) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
    (first & 0xfbf0 == 0xf240 && second < 0x8000)
        .then_some(first << 12 | first << 1 & 0x800 | second >> 4 & 0x700 | second & 0xff)
}

/// The size and the flow of the RV32 instruction that `bytes` begin with. A call is followed by the
/// next instruction, and `AUIPC` with its `JALR` is one.
pub(super) fn riscv(bytes: &[u8]) -> Option<(u64, Flow)> {
    let branch = |offset: i32, always| Flow::Branch { offset: offset.wrapping_sub(4), always };
    if let Some((size, offset, links)) = riscv_jump(bytes) {
        // Millicode, as of -msave-restore, is called through t0.
        let is_call = links || size >= 4 && bytes[size as usize - 4] & 0x80 != 0;
        return Some((size.into(), if is_call { Flow::Next } else { branch(offset, true) }));
    }
    let half = u32::from(u16::from_le_bytes(*bytes.first_chunk()?));
    if half & 3 != 3 {
        let flow = match half {
            // C.BEQZ and C.BNEZ, whose offset is in the order 8, 4:3, and then 7:6, 2:1, 5.
            _ if half & 0xc003 == 0xc001 => {
                let low = half >> 7 & 0x18 | half << 1 & 0xc0 | half >> 2 & 6 | half << 3 & 0x20;
                branch(((half >> 4 & 0x100 | low) << 23) as i32 >> 23, false)
            }
            // C.JR, and the illegal instruction.
            _ if half & 0xf07f == 0x8002 || half == 0 => Flow::Leave,
            _ => Flow::Next,
        };
        return Some((2, flow));
    }
    let word = u32::from_le_bytes(*bytes.first_chunk()?);
    let flow = match word & 0x7f {
        // A branch, whose offset is in the order 12, 10:5, and then 4:1, 11.
        0x63 => {
            let low = word >> 20 & 0x7e0 | word >> 7 & 0x1e | word << 4 & 0x800;
            branch((word as i32 >> 31) << 12 | low as i32, false)
        }
        // A JALR that does not link, MRET and UNIMP.
        _ if word & 0xfff == 0x67 || [0x3020_0073, 0xc000_1073].contains(&word) => Flow::Leave,
        _ => Flow::Next,
    };
    Some((4, flow))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_low_half_of_an_address_is_found() {
        // movw r3, #0xabcd; movt r3, #0xabcd
        assert_eq!(thumb_low_half(&[0x4a, 0xf6, 0xcd, 0x33]), Some(0xabcd));
        assert_eq!(thumb_low_half(&[0xca, 0xf6, 0xcd, 0x33]), None);
    }

    /// The bytes are what GNU as makes of the instructions.
    #[test]
    fn riscv_branches_go_both_ways() {
        let to = |offset: i32, always| Flow::Branch { offset: offset - 4, always };
        for (code, size, flow) in [
            (0xc54d_u32, 2, to(0xaa, false)),    // c.beqz a0, .+0xaa
            (0xf931, 2, to(-0xac, false)),       // c.bnez a0, .-0xac
            (0x2ab5_45e3, 4, to(0xaaa, false)),  // blt a0, a1, .+0xaaa
            (0xd4b5_7a63, 4, to(-0xaac, false)), // bgeu a0, a1, .-0xaac
            (0xa399, 2, to(0x546, true)),        // c.j .+0x546
            (0x2b91, 2, Flow::Next),             // c.jal
            (0x0080_02ef, 4, Flow::Next),        // jal t0, .+8
            (0x9502, 2, Flow::Next),             // c.jalr a0
            (0x8082, 2, Flow::Leave),            // ret
            (0x0005_0067, 4, Flow::Leave),       // jr a0
        ] {
            assert_eq!(riscv(&code.to_le_bytes()), Some((size, flow)), "{code:x}");
        }
    }
}
