//! Spells a moment as different consoles and people would, always with its zone.

use chrono::{DateTime, Duration, Utc};

use crate::base::rng::SeededRng;

/// Minutes east of UTC of consoles that are not on the organisation's own clock.
const OTHER_ZONES: [i32; 6] = [-480, -300, 60, 120, 330, 540];

/// The spelling and whose clock it is are drawn at random, whatever the time.
pub(super) fn spell(at: DateTime<Utc>, local_offset: i32, rng: &mut SeededRng) -> String {
    let other = *rng.pick(&OTHER_ZONES);
    let offset = *rng.pick(&[0, 0, local_offset, local_offset, other]);
    let (sign, hours, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60);
    let named = match (hours, minutes) {
        (0, 0) => "UTC".to_owned(),
        (_, 0) => format!("UTC{sign}{hours}"),
        _ => format!("UTC{sign}{hours}:{minutes:02}"),
    };
    let iso = if offset == 0 { "Z".to_owned() } else { format!("{sign}{hours:02}:{minutes:02}") };
    let compact = format!("{sign}{hours:02}{minutes:02}");
    let spellings = [
        format!("%Y-%m-%dT%H:%M:%S{iso}"),
        format!("%Y-%m-%d %H:%M:%S {named}"),
        format!("%d/%b/%Y:%H:%M:%S {compact}"),
        format!("%a, %-d %b %Y %H:%M:%S {compact}"),
        format!("%A %-d %B %Y at %H:%M:%S ({named})"),
        format!("%b %-d, %Y, %-I:%M:%S %p {named}"),
        format!("%H:%M:%S {named} on %a %-d %B %Y"),
    ];
    (at + Duration::minutes(offset.into())).format(rng.pick(&spellings).as_str()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::indicators;
    use crate::protocol::time;

    #[test]
    fn every_spelling_reads_back_as_the_same_moment() {
        let mut rng = SeededRng::new(&["clock"]);
        for _ in 0..500 {
            let at = DateTime::from_timestamp(rng.between(1_767_225_600, 1_798_761_600), 0).unwrap();
            let written = spell(at, *rng.pick(&[-210, 0, 345, 720]), &mut rng);
            let read: Vec<_> = indicators::times(&written).iter().map(|found| time::parse(found)).collect();
            assert_eq!(read, [Some(at)], "{written}");
        }
    }
}
