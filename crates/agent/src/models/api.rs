//! A vendor's HTTP API. Its address and its key come from the gateway's variables alone.

use std::sync::OnceLock;
use std::time::Duration;

use cloche_policy::is_loopback;
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ServiceTarget};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use url::Url;

use super::retrying::{Attempt, Trouble};
use super::{Provider, relay, verdict};

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// A model on a CPU takes minutes over a long prompt. A run's own limit may end the wait sooner.
const REQUEST_DEADLINE: Duration = Duration::from_secs(600);
/// Thinking counts against this too.
const MAX_OUTPUT_TOKENS: u32 = 8192;

pub(super) struct Api {
    provider: Provider,
    base: Url,
    key: Option<SecretString>,
    /// Made on first use, since loading the trusted certificates would slow every start.
    client: OnceLock<Option<reqwest::Client>>,
}

impl Api {
    /// Fails with what to set. Neither variable's value is ever quoted.
    pub fn new(
        provider: Provider,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let [key_name, base_name] =
            ["API_KEY", "BASE_URL"].map(|name| format!("{}_{name}", provider.prefix()));
        let read = |name: &str| {
            let value = encoding_rs::UTF_8.decode(variable(name)?.as_bytes()).0.trim().to_owned();
            Some(value).filter(|value| !value.is_empty())
        };
        let (key, base) = (read(&key_name), read(&base_name));
        match (&key, provider) {
            (Some(key), _) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return Err(format!("{key_name} holds a space or a character that no key has."));
            }
            (Some(_), _) => {}
            (None, Provider::OpenAi) if base.is_some() => {}
            (None, Provider::OpenAi) => {
                return Err(format!("set {key_name}, or {base_name} for a compatible server."));
            }
            (None, _) => return Err(format!("set {key_name}.")),
        }
        let base = base_url(provider, base.as_deref()).ok_or_else(|| {
            format!("{base_name} must be an http or https address, with no user or password.")
        })?;
        Ok(Self { provider, base, key: key.map(Into::into), client: OnceLock::new() })
    }

    pub async fn ask(&self, model: &str, request: &ChatRequest) -> Attempt {
        let Some(client) = self.client.get_or_init(|| self.connect()) else {
            let cause = "no HTTP client can be made. Install the system's CA certificates.";
            return Trouble::Lasting(cause.into()).into();
        };
        let key = self.key.as_ref().map(|key| key.expose_secret());
        let ask = async |http, endpoint: String| {
            let target = ServiceTarget {
                endpoint: Endpoint::from_owned(endpoint),
                // genai wants one even for a server that has none.
                auth: AuthData::from_single(key.unwrap_or("none")),
                model: ModelIden::new(self.adapter(), model.to_owned()),
            };
            let mut request = request.clone();
            let mut options = ChatOptions::default()
                .with_max_tokens(MAX_OUTPUT_TOKENS)
                .with_capture_raw_body(true);
            if self.adapter() == AdapterKind::OpenAIResp {
                // Nothing is stored at OpenAI, so its reasoning must come back with each request.
                options =
                    options.with_extra_body(json!({ "include": ["reasoning.encrypted_content"] }));
                // This API would otherwise make every optional argument a required one.
                request.tools.iter_mut().flatten().for_each(|tool| tool.strict = Some(false));
            }
            Client::builder()
                .with_reqwest(http)
                .build()?
                .exec_chat(target, request, Some(&options))
                .await
        };
        let answer = relay::through(client, &self.base, ask).await;
        let bytes_sent = serde_json::to_vec(request).map_or(0, |json| json.len());
        verdict::Judge { provider: self.provider, key, bytes_sent }.attempt(answer)
    }

    /// OpenAI's newest models take tools only through its Responses API. Compatible servers have
    /// Chat Completions.
    fn adapter(&self) -> AdapterKind {
        let is_openais = |host: &str| host == "api.openai.com" || host.ends_with(".api.openai.com");
        match self.provider {
            Provider::OpenAi if self.base.host_str().is_some_and(is_openais) => {
                AdapterKind::OpenAIResp
            }
            Provider::OpenAi => AdapterKind::OpenAI,
            Provider::Claude => AdapterKind::Anthropic,
            Provider::Gemini => AdapterKind::Gemini,
        }
    }

    fn connect(&self) -> Option<reqwest::Client> {
        // A redirect would carry the key to an address that the operator did not choose.
        let http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_DEADLINE)
            .timeout(REQUEST_DEADLINE);
        if is_loopback(&self.base) { http.no_proxy() } else { http }.build().ok()
    }
}

/// OpenAI's own clients take the version as part of the address, and the others' add it.
fn base_url(provider: Provider, given: Option<&str>) -> Option<Url> {
    let (default, version) = match provider {
        Provider::OpenAi => ("https://api.openai.com", "v1"),
        Provider::Claude => ("https://api.anthropic.com", "v1"),
        Provider::Gemini => ("https://generativelanguage.googleapis.com", "v1beta"),
    };
    let mut url = Url::parse(given.unwrap_or(default)).ok()?;
    let path = url.path().trim_end_matches('/').to_owned();
    let has_version = match provider {
        Provider::OpenAi => !path.is_empty(),
        _ => path.ends_with("/v1") || path.ends_with("/v1beta"),
    };
    url.set_path(&if has_version { format!("{path}/") } else { format!("{path}/{version}/") });
    let is_plain = url.username().is_empty() && url.password().is_none();
    (matches!(url.scheme(), "http" | "https") && is_plain).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_reads_as_the_vendors_own_client_reads_it() {
        for (provider, given, meant) in [
            (Provider::OpenAi, "http://llm:8080", "http://llm:8080/v1/"),
            (Provider::OpenAi, "http://llm/openai/v2?v=1", "http://llm/openai/v2/?v=1"),
            (Provider::Claude, "https://llm/anthropic/", "https://llm/anthropic/v1/"),
            (Provider::Claude, "https://llm/v1", "https://llm/v1/"),
            (Provider::Gemini, "https://llm", "https://llm/v1beta/"),
        ] {
            assert_eq!(base_url(provider, Some(given)).unwrap().as_str(), meant);
        }
    }

    #[test]
    fn what_is_missing_is_named_and_no_value_is_quoted() {
        let missing = |provider, set: &[(&str, &str)]| {
            let variable =
                |name: &str| set.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
            Api::new(provider, variable).err()
        };
        assert_eq!(missing(Provider::OpenAi, &[("OPENAI_BASE_URL", "http://llm")]), None);
        assert_eq!(missing(Provider::Gemini, &[("GEMINI_API_KEY", "\u{feff}key\r\n")]), None);
        for (provider, set, names) in [
            (Provider::Claude, ("ANTHROPIC_API_KEY", " "), "set ANTHROPIC_API_KEY"),
            (Provider::Claude, ("ANTHROPIC_API_KEY", "hush\nhush"), "ANTHROPIC_API_KEY holds"),
            (Provider::OpenAi, ("OPENAI_BASE_URL", "http://me:hush@llm"), "OPENAI_BASE_URL must"),
            (Provider::OpenAi, ("OPENAI_BASE_URL", "llm:8080"), "OPENAI_BASE_URL must"),
        ] {
            let message = missing(provider, &[set]).unwrap();
            assert!(message.contains(names) && !message.contains("hush"), "{message}");
        }
    }
}
