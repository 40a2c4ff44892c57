//! Trying a model again, a bounded number of times.

use std::sync::LazyLock;
use std::time::Duration;

use cloche_protocol::{Code, Failure};
use genai::chat::{ChatMessage, ChatRequest, MessageContent};
use prometheus::{IntCounterVec, register_int_counter_vec};
use tokio::time::{Instant, sleep};

use super::{Models, Provider, Usage, Way, not_set_up};

const MAX_ATTEMPTS: u32 = 4;
/// These cost tokens, so they get fewer.
const MAX_UNUSABLE: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_PAUSE: Duration = Duration::from_secs(60);

static REQUESTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Requests to models, by ok, retried or failed.";
    register_int_counter_vec!("cloche_model_requests_total", help, &["provider", "outcome"])
        .expect("a new metric")
});
static TOKENS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Tokens sent to models (input), and written by them (output).";
    register_int_counter_vec!("cloche_model_tokens_total", help, &["provider", "direction"])
        .expect("a new metric")
});

/// Why one request gave nothing to act on. The text may be shown to the caller.
#[derive(Debug, PartialEq)]
pub(super) enum Trouble {
    /// It may pass, and the server may have said when.
    Passing { code: Code, cause: String, wait: Option<Duration> },
    /// The answer was malformed, empty or cut off.
    Unusable(String),
    /// Asking again would change nothing.
    Lasting(String),
}

/// One request's outcome, and what it cost either way.
pub(super) struct Attempt {
    pub said: Result<MessageContent, Trouble>,
    pub usage: Usage,
}

impl From<Trouble> for Attempt {
    fn from(trouble: Trouble) -> Self {
        Self { said: Err(trouble), usage: Usage::default() }
    }
}

impl Models {
    /// Adds to `usage` as it goes, so that a caller who gives up at `deadline` still has it.
    pub(crate) async fn ask(
        &self,
        provider: Provider,
        model: Option<&str>,
        request: ChatRequest,
        deadline: Instant,
        usage: &mut Usage,
    ) -> Result<MessageContent, Failure> {
        self.ask_for(provider, model, request, deadline, usage, Ok).await
    }

    /// An answer that `read` refuses counts as a malformed one.
    pub(super) async fn ask_for<T>(
        &self,
        provider: Provider,
        model: Option<&str>,
        mut request: ChatRequest,
        deadline: Instant,
        usage: &mut Usage,
        read: impl Fn(MessageContent) -> Result<T, String>,
    ) -> Result<T, Failure> {
        let (name, mut tries) = (provider.to_string(), Tries::default());
        let count = |outcome| REQUESTS.with_label_values(&[name.as_str(), outcome]).inc();
        loop {
            usage.requests += 1;
            let Attempt { said, usage: spent } = match &self.vendor(provider).way {
                Way::Api(Ok(api)) => api.ask(model.unwrap_or_default(), &request).await,
                Way::Api(Err(missing)) => return Err(not_set_up(provider, missing)),
                Way::Cli(cli) => cli.ask(model, &request).await,
            };
            *usage += spent;
            TOKENS.with_label_values(&[name.as_str(), "input"]).inc_by(spent.input_tokens);
            TOKENS.with_label_values(&[name.as_str(), "output"]).inc_by(spent.output_tokens);
            let trouble = match said.and_then(|said| read(said).map_err(Trouble::Unusable)) {
                Ok(answer) => {
                    count("ok");
                    return Ok(answer);
                }
                Err(trouble) => trouble,
            };
            if let (Trouble::Unusable(cause), 0) = (&trouble, tries.unusable) {
                let advice = format!("Nothing was done, since {cause}. Answer again, and briefly.");
                request.messages.push(ChatMessage::user(advice));
            }
            let pause = tries.pause_after(trouble, deadline.duration_since(Instant::now()));
            count(if pause.is_ok() { "retried" } else { "failed" });
            let failed = |it: Failure| Failure::new(it.code, format!("{provider}: {}", it.message));
            sleep(pause.map_err(failed)?).await;
        }
    }
}

#[derive(Default)]
struct Tries {
    made: u32,
    unusable: u32,
}

impl Tries {
    /// How long to wait before the next attempt, or why there is none.
    fn pause_after(&mut self, trouble: Trouble, left: Duration) -> Result<Duration, Failure> {
        self.made += 1;
        let (code, cause, wait) = match trouble {
            Trouble::Lasting(cause) => return Err(Failure::new(Code::Unavailable, cause)),
            Trouble::Passing { code, cause, wait } => (code, cause, wait),
            Trouble::Unusable(cause) => {
                self.unusable += 1;
                (Code::Unavailable, cause, Some(Duration::ZERO))
            }
        };
        let give_up = |why: String| Err(Failure::new(code, format!("{cause}. {why}")));
        if self.made >= MAX_ATTEMPTS || self.unusable >= MAX_UNUSABLE {
            return give_up(format!("Gave up after {} attempts.", self.made));
        }
        match wait {
            Some(wait) if wait > MAX_PAUSE.min(left) => {
                give_up(format!("Try again in {:.0} s, as it asks.", wait.as_secs_f64().ceil()))
            }
            Some(wait) => Ok(wait),
            // Spread, so that runs which failed together do not return together.
            None => {
                let spread = 1.0 + f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / 1024.0;
                Ok((FIRST_PAUSE * (1 << (self.made - 1))).mul_f64(spread))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    fn busy(seconds: Option<u64>) -> Trouble {
        let wait = seconds.map(Duration::from_secs);
        Trouble::Passing { code: Code::RateLimited, cause: "busy".into(), wait }
    }

    #[test]
    fn pauses_grow_and_then_end() {
        let mut tries = Tries::default();
        for least in [500, 1000, 2000] {
            let pause = tries.pause_after(busy(None), HOUR).unwrap().as_millis();
            assert!((least..=least * 5 / 4).contains(&pause), "{pause}");
        }
        let failure = tries.pause_after(busy(None), HOUR).unwrap_err();
        assert_eq!(failure.to_string(), "rate_limited: busy. Gave up after 4 attempts.");
    }

    #[test]
    fn the_servers_wait_is_kept_in_full_or_the_call_ends_at_once() {
        let after = |seconds, left| Tries::default().pause_after(busy(Some(seconds)), left);
        assert_eq!(after(45, HOUR), Ok(Duration::from_secs(45)));
        assert!(after(61, HOUR).unwrap_err().message.contains("Try again in 61 s"));
        assert!(after(45, Duration::from_secs(30)).is_err());
    }
}
