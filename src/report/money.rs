//! Sums of money and other amounts, with no more digits than an estimate deserves.

/// To three digits, or two below 100, such as "12,400", "3.5" or "0.042". `round` takes it to a whole number of its last digit.
pub(crate) fn rounded(amount: f64, round: fn(f64) -> f64) -> String {
    if amount < 1e-6 {
        return "0".to_owned();
    }
    let decimals = 1 + i32::from(amount >= 100.0) - amount.log10().floor() as i32;
    let scale = 10_f64.powi(decimals);
    let amount = round(crate::rules::statistics::round6(amount * scale)) / scale;
    exact(format!("{amount:.*}", decimals.max(0) as usize).parse().unwrap_or(amount))
}

/// With its thousands set apart.
pub(crate) fn exact(amount: f64) -> String {
    let mut text = amount.to_string();
    let whole = text.find('.').unwrap_or(text.len());
    (1..whole).rev().filter(|place| (whole - place).is_multiple_of(3)).for_each(|place| text.insert(place, ','));
    text
}

pub(crate) fn in_currency(amount: String, currency: Option<&str>) -> String {
    currency.map_or_else(|| amount.clone(), |currency| format!("{amount} {currency}"))
}

pub(crate) fn money(amount: f64, currency: Option<&str>) -> String {
    in_currency(rounded(amount, f64::round), currency)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_keeps_two_or_three_digits() {
        let amounts = [0.0, 0.04213, 3.5, 999.7, 12_449.0, 1_234_567.0];
        assert_eq!(amounts.map(|it| rounded(it, f64::round)), ["0", "0.042", "3.5", "1,000", "12,400", "1,230,000"]);
        assert_eq!([rounded(12_401.0, f64::ceil), rounded(0.29, f64::floor)], ["12,500", "0.29"]);
    }
}
