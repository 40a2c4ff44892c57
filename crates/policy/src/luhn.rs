//! The check digit of card numbers.

pub(crate) fn passes(digits: &[u32]) -> bool {
    let weigh = |(place, digit): (usize, &u32)| match place % 2 {
        0 => *digit,
        _ => digit * 2 % 10 + digit / 5,
    };
    digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}
