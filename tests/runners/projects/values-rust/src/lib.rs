use std::collections::HashMap;

pub struct Item {
    pub name: String,
    pub price: u32,
}

pub fn total(items: &[Item], code: Option<&str>, rates: &HashMap<String, u32>) -> Option<u32> {
    let mut names = Vec::new();
    let mut sum = 0;
    let cut: u32;
    for item in items {
        if item.price > 10 {
            names.push(item.name.to_uppercase());
        }
        sum += item.price;
    }
    let label = names.join("+");
    drop(names);
    if label.is_empty() {
        return None;
    }
    cut = match code {
        Some(code) => rates[code],
        None => 0,
    };
    Some(sum - cut)
}

pub fn double<T: Copy + std::ops::Add<Output = T>>(n: T) -> T {
    n + n
}

pub fn depth(n: u32) -> Result<Vec<u32>, String> {
    if n == 0 {
        return Ok(vec![]);
    }
    let mut below = depth(n - 1)?;
    below.push(n);
    Ok(below)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checkout(code: &str) -> Option<u32> {
        let items = [Item { name: "tea".into(), price: 30 }, Item { name: "jam".into(), price: 5 }];
        total(&items, Some(code), &[("TEN".to_owned(), 1)].into())
    }

    #[test]
    fn wrong() {
        assert_eq!(checkout("TEN"), Some(25));
    }

    #[test]
    fn panics() {
        checkout("NONE");
    }

    #[test]
    fn many() {
        assert_eq!(double(1.5), 3.0);
        assert_eq!((0..1_000_000u64).map(double).sum::<u64>(), 0);
    }

    #[test]
    fn last() {
        (0..1000).for_each(|n| assert!(double(n) < 598));
    }

    #[test]
    fn threads() {
        std::thread::scope(|scope| {
            for n in 1..4 {
                scope.spawn(move || double(n));
            }
        });
    }

    #[test]
    fn recurses() {
        assert_eq!(depth(2), Ok(vec![1, 2]));
    }
}
