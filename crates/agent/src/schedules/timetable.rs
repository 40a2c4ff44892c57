//! When a cron expression comes due, in its time zone.

use cloche_protocol::{Failure, clip};
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Year};
use jiff::{SignedDuration, Timestamp};
use jiff1::tz::TimeZone;

/// A run that is later than this is skipped.
pub(super) const GRACE: SignedDuration = SignedDuration::from_mins(10);
const MAX_BYTES: usize = 200;

pub(super) struct Timetable {
    cron: Cron,
    zone: TimeZone,
}

pub(super) fn time_zone(name: &str) -> Result<TimeZone, Failure> {
    TimeZone::get(name).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        let name = clip(name, 64);
        Failure::invalid(format!("timezone {name:?} is unknown. Give one such as Europe/Berlin."))
    })
}

impl Timetable {
    pub fn new(expression: &str, zone: &str) -> Result<Self, Failure> {
        let refuse = |why: &str| {
            Failure::invalid(format!(
                "schedule: {}. Give minute, hour, day, month and weekday, such as \"30 7 * * MON-FRI\".",
                clip(why, 200).trim_end_matches('.')
            ))
        };
        if expression.len() > MAX_BYTES || !expression.is_ascii() {
            return Err(refuse("it is not up to 200 ASCII characters"));
        }
        let parser =
            CronParser::builder().year(Year::Disallowed).fixed_time_rule(FixedTimeRule::NoWildcard);
        let cron = parser.build().parse(expression.trim());
        let cron = cron.map_err(|cause| refuse(&cause.to_string()))?;
        let timetable = Self { cron, zone: time_zone(zone)? };
        match timetable.next_after(Timestamp::now()) {
            Some(_) => Ok(timetable),
            None => Err(refuse("that time never comes")),
        }
    }

    pub fn next_after(&self, time: Timestamp) -> Option<Timestamp> {
        let from = jiff1::Timestamp::from_second(time.as_second()).ok()?;
        let next = self
            .cron
            .find_next_occurrence(&from.to_zoned_datetime(self.zone.clone()), false)
            .ok()?;
        Timestamp::from_second(next.timestamp().as_second()).ok()
    }

    /// Whether any run came due within the grace before `now`.
    pub fn is_fresh(&self, now: Timestamp) -> bool {
        self.next_after(now - GRACE).is_some_and(|due| due <= now)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn runs(expression: &str, from: &str, count: usize) -> Vec<String> {
        let timetable = Timetable::new(expression, "europe/berlin").unwrap();
        let all = std::iter::successors(from.parse().ok(), |time| timetable.next_after(*time));
        all.skip(1).take(count).map(|time| time.strftime("%d %H:%M").to_string()).collect()
    }

    #[test]
    fn a_fixed_time_runs_once_on_the_days_when_the_clocks_change() {
        // In UTC. Berlin skips 02:30 on 28 March 2027, and has it twice on 31 October.
        assert_eq!(
            runs("30 2 * * *", "2027-03-27T00:00Z", 3),
            ["27 01:30", "28 01:00", "29 00:30"]
        );
        assert_eq!(
            runs("30 2 * * *", "2027-10-30T00:00Z", 3),
            ["30 00:30", "31 00:30", "01 01:30"]
        );
        assert_eq!(
            runs("30 * * * *", "2027-10-31T00:00Z", 3),
            ["31 00:30", "31 01:30", "31 02:30"]
        );
    }

    #[test]
    fn a_missed_run_starts_only_within_the_grace() {
        let hourly = Timetable::new("@hourly", "UTC").unwrap();
        let times = ["2027-01-01T03:00Z", "2027-01-01T03:09:59Z", "2027-01-01T03:10:01Z"];
        assert_eq!(times.map(|now| hourly.is_fresh(now.parse().unwrap())), [true, true, false]);
    }

    #[test]
    fn what_can_never_run_is_refused_by_its_field() {
        for (expression, zone, says) in [
            ("61 * * * *", "UTC", "schedule: "),
            ("every day", "UTC", "schedule: "),
            ("", "UTC", "schedule: "),
            ("0 0 30 2 *", "UTC", "never comes"),
            ("0 0 * * *", "Mars/Olympus", "timezone"),
            ("0 0 * * *", "../../etc/passwd", "timezone"),
        ] {
            let message = Timetable::new(expression, zone).err().unwrap().message;
            assert!(message.contains(says), "{expression}: {message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_expression_is_refused_or_moves_forward(
            expression in r"((\*|[0-9]|[0-9]-[0-9]|\*/[0-9]|[L#W?,/-]{1,2}) ){4,6}",
            second in 1_700_000_000..2_000_000_000_i64,
        ) {
            let now = Timestamp::from_second(second).unwrap();
            if let Ok(timetable) = Timetable::new(&expression, "America/Santiago") {
                prop_assert!(timetable.next_after(now).is_none_or(|next| next > now));
            }
        }
    }
}
