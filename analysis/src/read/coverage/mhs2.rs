//! MHS2's spectra, after its README: the numbers of elements and of tests, then the rows.
//! `x`, `1` and `-` mean failure. Elements have no names, and are called `c1`, `c2` and so on.

use super::matrix::{self, Shape};
use crate::base::input::Input;
use crate::base::problem::{Problem, Result, count};
use crate::model::{Id, Test};
use crate::read::numbers::whole;
use crate::read::{Format, Head, Read, Reader, Role};

pub(super) const FORMAT: Format =
    Format { name: "MHS2", role: Role::Run, recognise, read: Read::Each(read) };

fn sizes(head: &Head<'_>) -> Option<(usize, usize)> {
    let mut words =
        head.first_line().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let sizes = (whole(words.next()?)? as usize, whole(words.next()?)? as usize);
    words.next().is_none().then_some(sizes)
}

fn recognise(head: &Head<'_>) -> bool {
    let is_row = |row: &[u8]| row.len() > 2 && row.iter().all(|byte| b"01 \txX.+-".contains(byte));
    sizes(head).is_some_and(|(elements, _)| elements > 1) && head.lines().nth(1).is_some_and(is_row)
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    reader.uncounted = true;
    let head = input.head(crate::base::limits::LINE_BYTES as u64)?;
    let head = Head { name: "", bytes: &head };
    let (elements, tests) = sizes(&head).unwrap_or_default();
    // The first row vouches for the header before anything is allocated by it.
    let cells = head.lines().nth(1).unwrap_or_default().split(u8::is_ascii_whitespace);
    let cells = cells.filter(|cell| !cell.is_empty()).count().saturating_sub(1);
    if cells != elements {
        let cause = format!(
            "the first row has {}, but the header gives {}",
            count(cells, "cell"),
            count(elements, "element")
        );
        return Err(Problem::damaged(cause).at(2));
    }
    let shape = Shape { elements, counted_by: "the header", marks: [b"xX1-", b".0+"], fold: false };
    let matrix = matrix::read(input, &shape, 1, 1)?;
    if matrix.rows.len() != tests {
        let cause = format!(
            "it has {}, but the header gives {}",
            count(matrix.rows.len(), "row"),
            count(tests, "test")
        );
        return Err(Problem::damaged(cause).at(1));
    }
    let ids = (1..=elements)
        .map(|number| reader.named(&format!("c{number}")))
        .collect::<Result<Vec<Id>>>()?;
    let test = |(row, hits): &(usize, crate::model::Hits)| {
        Test::of_row(*row, matrix.verdicts[*row], hits.mapped(&ids))
    };
    reader.add_tests(matrix.rows.iter().map(test).collect());
    Ok(())
}
