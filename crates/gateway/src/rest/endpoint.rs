//! A route: its declaration, and what serves it. The router, OpenAPI and the reference page are all
//! made from the one list of these.

use std::collections::HashMap;

use axum::extract::{Path, Query, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Json, RequestExt};
use cloche_services::{Channel, Context, Spec};
use cloche_tools::{Arguments, Call, Declaration, Input, InputSource, Operation, Produces};
use futures::future::BoxFuture;
use serde_json::Value;

use crate::body;
use crate::error::ApiError;
use crate::shared::Shared;

/// Is given the call and its arguments, and what is left of the request.
type Serve = dyn Fn(Shared, Call, Arguments, Request) -> BoxFuture<'static, Result<Response, ApiError>>
    + Send
    + Sync;

/// How a route's caller is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Auth {
    Identity,
    ShareLink,
    Signature,
}

pub(crate) struct Endpoint {
    pub declaration: Declaration,
    pub auth: Auth,
    /// What it adds to its OpenAPI operation, for a body or a header that is not its input.
    pub openapi: Value,
    serve: Box<Serve>,
}

pub(super) enum Responding {
    Now(Response),
    /// The call is admitted and audited. This work makes calls of its own.
    Later(BoxFuture<'static, Response>),
}

impl<T: IntoResponse> From<T> for Responding {
    fn from(response: T) -> Self {
        Self::Now(response.into_response())
    }
}

impl Endpoint {
    /// For an operation that answers in JSON, if it has a route.
    pub(super) fn of<State: Send + Sync>(
        operation: &'static Operation<State>,
        state: fn(&Shared) -> &State,
    ) -> Option<Self> {
        operation.declaration.route?;
        let status = StatusCode::from_u16(operation.declaration.produces.status).ok()?;
        Some(Self::delegating(operation.declaration.clone(), move |shared, call, arguments, _| {
            Box::pin(async move {
                let answer =
                    operation.call(state(&shared), &shared.tools.pipeline, arguments, call).await;
                Ok((status, Json(ApiError::check(answer)?)).into_response())
            })
        }))
    }

    /// For an operation that needs more of HTTP: a stream, a socket, a file or a header.
    pub(super) fn new<I: Input, R: Into<Responding>, F>(
        (line, summary): (&'static str, &'static str),
        spec: Spec,
        produces: Produces,
        handler: impl Fn(Shared, Context, I, Request) -> F + Copy + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<R, ApiError>> + Send + 'static,
    {
        Self::delegating(
            Declaration::new::<I>(spec, produces).at(line, summary),
            move |shared, call, arguments, request| {
                Box::pin(audited(shared, spec, call, move |shared, cx| {
                    Box::pin(async move {
                        handler(shared, cx, I::decode(arguments)?, request).await.map(Into::into)
                    })
                }))
            },
        )
    }

    /// For a route whose work is another operation's.
    pub(super) fn delegating(
        declaration: Declaration,
        serve: impl Fn(
            Shared,
            Call,
            Arguments,
            Request,
        ) -> BoxFuture<'static, Result<Response, ApiError>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self { declaration, auth: Auth::Identity, openapi: Value::Null, serve: Box::new(serve) }
    }

    pub(super) fn known_by(self, auth: Auth) -> Self {
        Self { auth, ..self }
    }

    /// The handler reads the body itself. `openapi` says what it takes.
    pub(super) fn with_own_body(mut self, openapi: Value) -> Self {
        if self.declaration.source == InputSource::QueryAndBody {
            self.declaration.source = InputSource::Query;
        }
        Self { openapi, ..self }
    }

    pub(super) fn group(group: &'static str, all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut all = Vec::from_iter(all);
        all.iter_mut().for_each(|endpoint| endpoint.declaration.in_group(group));
        all
    }

    pub(super) async fn handle(
        &self,
        shared: Shared,
        mut request: Request,
    ) -> Result<Response, ApiError> {
        let path = request.extract_parts::<Path<HashMap<String, String>>>().await;
        let Path(mut path) = path.map_err(|it| ApiError::invalid(it.body_text()))?;
        let (parts, mut body) = request.into_parts();
        let Declaration { route, source, input_schema, .. } = &self.declaration;
        let subject = path.get("id").or(path.get("name")).cloned();
        let session_id = route.filter(|it| it.is_in_session()).and_then(|_| path.remove("id"));
        let call = Call { session_id, subject, channel: Channel::Rest, ..shared.call(&parts) };
        let mut arguments = Arguments::new();
        if *source != InputSource::PathOnly {
            let Query::<Vec<_>>(query) =
                Query::try_from_uri(&parts.uri).map_err(|it| ApiError::invalid(it.body_text()))?;
            arguments.extend(typed(query, input_schema));
        }
        if *source == InputSource::QueryAndBody {
            arguments.extend(body::object(&parts.headers, std::mem::take(&mut body)).await?);
        }
        arguments.extend(typed(path, input_schema));
        (self.serve)(shared, call, arguments, Request::from_parts(parts, body)).await
    }
}

async fn audited(
    shared: Shared,
    spec: Spec,
    call: Call,
    handler: impl FnOnce(Shared, Context) -> BoxFuture<'static, Result<Responding, ApiError>>,
) -> Result<Response, ApiError> {
    // The pipeline needs only the failure, and the caller its status too.
    let (pipeline, mut refusal) = (shared.tools.pipeline.clone(), None);
    let keep = &mut refusal;
    let run =
        |cx| async move { handler(shared, cx).await.map_err(|error| keep.insert(error).failure()) };
    match pipeline.run(spec, call, run).await {
        Ok(Responding::Now(response)) => Ok(response),
        Ok(Responding::Later(work)) => Ok(work.await),
        Err(failure) => Err(refusal.unwrap_or_else(|| failure.into())),
    }
}

/// A path or a query holds only text. The schema says which of it is meant as a number or a boolean.
fn typed(
    texts: impl IntoIterator<Item = (String, String)>,
    schema: &Value,
) -> impl Iterator<Item = (String, Value)> {
    texts.into_iter().map(|(name, text)| {
        let kind = schema["properties"][&name]["type"].as_str();
        let parsed =
            kind.filter(|kind| *kind != "string").and_then(|_| text.to_lowercase().parse().ok());
        (name, parsed.unwrap_or(Value::String(text)))
    })
}
