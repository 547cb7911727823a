//! Numbers for the probes of GCC's `trace-pc`, which reports addresses and makes no table.
//!
//! Each probe is a call of one function. The board finds those calls in its own code at start-up,
//! the host finds them in the ELF with the same search, and both number them in address order.

/// The return address of every Thumb `BL callee` in `code`, which starts at the address `base`.
///
/// Every halfword is tried, so no table of data can hide a call. Data that happens to spell one
/// becomes a probe that is never hit.
pub fn thumb_calls(code: &[u8], base: u32, callee: u32) -> impl Iterator<Item = u32> {
    let halfwords = code.as_chunks::<2>().0;
    halfwords.array_windows().enumerate().filter_map(move |(at, &[high, low])| {
        let [high, low] = [high, low].map(|half| u32::from(u16::from_le_bytes(half)));
        if high & 0xf800 != 0xf000 || low & 0xd000 != 0xd000 {
            return None;
        }
        // The offset is S:I1:I2:imm10:imm11:0, where I1 = !(J1 ^ S) and I2 = !(J2 ^ S).
        let sign = high >> 10 & 1;
        let (i1, i2) = (!(low >> 13 ^ sign) & 1, !(low >> 11 ^ sign) & 1);
        let offset = sign.wrapping_neg() << 24
            | i1 << 23
            | i2 << 22
            | (high & 0x3ff) << 12
            | (low & 0x7ff) << 1;
        let next = base.wrapping_add(2 * at as u32).wrapping_add(4);
        (next.wrapping_add(offset) == callee & !1).then_some(next)
    })
}

/// The return address of every RV32 call of `callee` in `code`, which starts at the address `base`:
/// `JAL`, `C.JAL`, and `AUIPC` with `JALR`. Every halfword is tried, as in [`thumb_calls`].
pub fn riscv_calls(code: &[u8], base: u32, callee: u32) -> impl Iterator<Item = u32> {
    (0..code.len() / 2).filter_map(move |half| {
        let (size, offset, links) = riscv_jump(code.get(2 * half..)?)?;
        let at = base.wrapping_add(2 * half as u32);
        (links && at.wrapping_add_signed(offset) == callee).then(|| at.wrapping_add(size))
    })
}

/// The RV32 jump to a fixed address that the bytes begin with: its size, how far it goes from its
/// own start, and whether it leaves a return address in `ra`.
pub fn riscv_jump(bytes: &[u8]) -> Option<(u32, i32, bool)> {
    let half = u32::from(u16::from_le_bytes(*bytes.first_chunk()?));
    // C.JAL and C.J, whose offset is in the order 11, 4, 9:8, 10, 6, 7, 3:1, 5.
    if half & 0x6003 == 0x2001 {
        let offset = half >> 1 & 0xb40
            | half >> 7 & 0x10
            | half << 2 & 0x400
            | half << 1 & 0x80
            | half >> 2 & 0xe
            | half << 3 & 0x20;
        return Some((2, (offset << 20) as i32 >> 20, half & 0x8000 == 0));
    }
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let links = |jump: u32| jump >> 7 & 31 == 1;
    match half & 0x7f {
        // JAL, whose offset is in the order 20, 10:1, 11, 19:12.
        0x6f => {
            let jal = word(0)?;
            let low = jal >> 20 & 0x7fe | jal >> 9 & 0x800 | jal & 0xf_f000;
            Some((4, (jal as i32 >> 31) << 20 | low as i32, links(jal)))
        }
        // AUIPC, and a JALR through the register that it set.
        0x17 => {
            let (auipc, jalr) = (word(0)?, word(4)?);
            let offset = ((auipc & !0xfff) as i32).wrapping_add(jalr as i32 >> 20);
            (jalr & 0xf_f07f == (auipc >> 7 & 31) << 15 | 0x67).then_some((8, offset, links(jalr)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_found_in_both_directions() {
        // 0x100: bl 0x10a; nop; bl 0x100; 0x10a: bx lr; bl 0x10a
        let halfwords = [0xf000u16, 0xf803, 0x46c0, 0xf7ff, 0xfffb, 0x4770, 0xf7ff, 0xfffd];
        let code = halfwords.map(u16::to_le_bytes).concat();
        assert_eq!(thumb_calls(&code, 0x100, 0x10b).collect::<Vec<_>>(), [0x104, 0x110]);
        assert_eq!(thumb_calls(&code, 0x100, 0x100).collect::<Vec<_>>(), [0x10a]);
        assert_eq!(thumb_calls(&code[..3], 0x100, 0x10a).count(), 0);
    }

    /// The bytes are what GNU as makes of the instructions.
    #[test]
    fn every_form_of_riscv_call_is_found_and_no_plain_jump() {
        // 0x1000: c.jal 0x1554; jal 0x1554; call 0x1554; c.j 0x1554; j 0x1554; tail 0x1554
        // 0x101c: c.jal 0x1000; jal 0x1000; call 0x1000
        let halfwords: [u16; 21] = [
            0x2b91, 0x00ef, 0x5520, 0x0097, 0x0000, 0x80e7, 0x54e0, 0xa399, 0x006f, 0x5440, 0x0317,
            0x0000, 0x0067, 0x5403, 0x37d5, 0xf0ef, 0xfe3f, 0x0097, 0x0000, 0x80e7, 0xfde0,
        ];
        let code = halfwords.map(u16::to_le_bytes).concat();
        let found = |code, callee| riscv_calls(code, 0x1000, callee).collect::<Vec<_>>();
        assert_eq!(found(&code, 0x1554), [0x1002, 0x1006, 0x100e]);
        assert_eq!(found(&code, 0x1000), [0x101e, 0x1022, 0x102a]);
        assert_eq!(found(&code[..13], 0x1554), [0x1002, 0x1006]);
        assert_eq!(riscv_jump(&code[0x14..]), Some((8, 0x540, false)));
    }
}
