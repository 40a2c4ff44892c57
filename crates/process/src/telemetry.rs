//! OpenTelemetry traces, set up by the standard `OTEL_*` variables.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use opentelemetry::Key;
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanData, SpanExporter};
use tracing::Subscriber;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::registry::LookupSpan;

/// Only spans of this target leave the process. Log lines and libraries' spans can hold anything.
pub const TARGET: &str = "cloche_spans";
const FLUSH_DEADLINE: Duration = Duration::from_secs(3);

/// Sends what is left when it is dropped.
pub struct Telemetry(SdkTracerProvider);

impl Telemetry {
    pub fn from_variables() -> anyhow::Result<Option<Self>> {
        if !is_wanted(|name| std::env::var(name).ok())? {
            return Ok(None);
        }
        let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().build();
        let exporter = exporter.context("the OTEL_EXPORTER_OTLP_* variables cannot be used")?;
        let named = Resource::builder().build().get(&Key::new("service.name"));
        let resource = match named {
            Some(name) if !name.as_str().starts_with("unknown_service") => Resource::builder(),
            _ => Resource::builder().with_service_name("cloche"),
        };
        let provider = SdkTracerProvider::builder().with_batch_exporter(Reporting(exporter));
        Ok(Some(Self(provider.with_resource(resource.build()).build())))
    }

    pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        tracing_opentelemetry::layer()
            .with_tracer(self.0.tracer("cloche"))
            .with_location(false)
            .with_threads(false)
            .with_target(false)
            .with_tracked_inactivity(false)
            .with_filter(filter_fn(|it| it.is_span() && it.target() == TARGET))
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        let _ = self.0.shutdown_with_timeout(FLUSH_DEADLINE);
    }
}

fn is_wanted(variable: impl Fn(&str) -> Option<String>) -> anyhow::Result<bool> {
    let read = |name: &str| {
        variable(name).map(|it| it.trim().to_ascii_lowercase()).filter(|it| !it.is_empty())
    };
    let setting = |name: &str| {
        read(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
            .or_else(|| read(&format!("OTEL_EXPORTER_OTLP_{name}")))
    };
    if read("OTEL_SDK_DISABLED").as_deref() == Some("true") {
        return Ok(false);
    }
    match read("OTEL_TRACES_EXPORTER").as_deref() {
        Some("none") => return Ok(false),
        None if setting("ENDPOINT").is_none() => return Ok(false),
        None | Some("otlp") => {}
        Some(other) => bail!("OTEL_TRACES_EXPORTER is {other:?}. Set it to otlp or none"),
    }
    ensure!(
        setting("PROTOCOL").is_none_or(|it| it == "http/protobuf"),
        "traces go only by HTTP. Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf, and use the \
         collector's HTTP port, which is usually 4318"
    );
    ensure!(
        setting("ENDPOINT").is_none_or(|it| cloche_policy::web_url(&it).is_ok()),
        "OTEL_EXPORTER_OTLP_ENDPOINT must be an address such as http://collector:4318"
    );
    Ok(true)
}

/// The SDK would lose spans without a word.
#[derive(Debug)]
struct Reporting(opentelemetry_otlp::SpanExporter);

impl SpanExporter for Reporting {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let sent = self.0.export(batch).await;
        sent.inspect_err(|cause| tracing::warn!(%cause, "cannot send traces to the collector"))
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.0.set_resource(resource);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn traces_are_off_until_asked_for_and_a_setting_that_cannot_work_is_refused() {
        const ENDPOINT: &str = "EXPORTER_OTLP_ENDPOINT=http://localhost:4318";
        for (variables, wanted) in [
            (&[][..], Some(false)),
            (&["SERVICE_NAME=shop", "EXPORTER_OTLP_ENDPOINT="], Some(false)),
            (&[ENDPOINT], Some(true)),
            (&["EXPORTER_OTLP_TRACES_ENDPOINT=http://localhost/spans"], Some(true)),
            (&["TRACES_EXPORTER=OTLP"], Some(true)),
            (&[ENDPOINT, "SDK_DISABLED=True"], Some(false)),
            (&[ENDPOINT, "TRACES_EXPORTER=none"], Some(false)),
            (&[ENDPOINT, "EXPORTER_OTLP_PROTOCOL=grpc"], None),
            (&["TRACES_EXPORTER=zipkin"], None),
            (&["EXPORTER_OTLP_ENDPOINT=not an address"], None),
        ] {
            let variable = |name: &str| {
                let start = format!("{}=", name.strip_prefix("OTEL_")?);
                variables.iter().find_map(|it| it.strip_prefix(&start)).map(str::to_owned)
            };
            assert_eq!(is_wanted(variable).ok(), wanted, "{variables:?}");
        }
    }
}
