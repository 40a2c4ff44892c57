//! The GraphQL operations of a request. One that holds anything else besides has none.

use apollo_parser::Parser;
use apollo_parser::cst::{Definition, Selection};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use url::Url;

use super::json::has_duplicate_keys;

const MAX_DEPTH: usize = 100;
const MAX_TOKENS: usize = 50_000;
const KEYS: [&str; 4] = ["query", "operationName", "variables", "extensions"];

#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub name: Option<String>,
    /// Its outermost fields.
    pub fields: Vec<String>,
    pub kind: OperationKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OperationKind {
    Query,
    Mutation,
    Subscription,
    /// Only the server has its text.
    Persisted,
}

impl Operation {
    /// What a rule knows it by.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let fields = self.fields.iter().filter(|_| self.name.is_none());
        self.name.iter().chain(fields).map(String::as_str)
    }

    pub fn is_query(&self) -> bool {
        self.kind == OperationKind::Query
    }

    pub fn is_mutation(&self) -> bool {
        self.kind == OperationKind::Mutation
    }
}

/// Every operation of the document, and not only the one that is `chosen`.
pub(super) fn parse(text: &str, chosen: Option<&str>) -> Option<Vec<Operation>> {
    let tree = Parser::new(text).recursion_limit(MAX_DEPTH).token_limit(MAX_TOKENS).parse();
    if tree.errors().next().is_some() {
        return None;
    }
    let mut operations = Vec::new();
    for definition in tree.document().definitions() {
        let operation = match definition {
            Definition::OperationDefinition(operation) => operation,
            Definition::FragmentDefinition(_) => continue,
            _ => return None,
        };
        let kind = match operation.operation_type() {
            Some(it) if it.mutation_token().is_some() => OperationKind::Mutation,
            Some(it) if it.subscription_token().is_some() => OperationKind::Subscription,
            _ => OperationKind::Query,
        };
        let field_name = |selection| match selection {
            Selection::Field(field) => field.name().map(|name| name.text().to_string()),
            // No rule can name it, since its fields are elsewhere.
            _ => Some("...".to_owned()),
        };
        let fields = operation.selection_set()?.selections().filter_map(field_name).collect();
        operations.push(Operation {
            name: operation.name().map(|it| it.text().to_string()),
            fields,
            kind,
        });
    }
    let has_chosen = |it: &Operation| chosen.is_none_or(|name| it.name.as_deref() == Some(name));
    operations.iter().any(has_chosen).then_some(operations)
}

/// One request, or a batch.
pub(super) fn in_json(text: &str) -> Vec<Operation> {
    let Some(parsed) = unambiguous(text) else { return Vec::new() };
    let requests = parsed.as_array().map_or(std::slice::from_ref(&parsed), Vec::as_slice);
    let all: Option<Vec<_>> = requests.iter().map(|it| of_request(it.as_object()?)).collect();
    all.unwrap_or_default().concat()
}

/// As the two protocols for GraphQL over WebSocket start an operation.
pub(super) fn in_message(text: &str) -> Vec<Operation> {
    let operations = unambiguous(text).and_then(|message| {
        let message = message.as_object()?;
        let is_start = matches!(message.get("type")?.as_str()?, "subscribe" | "start")
            && message.keys().all(|key| ["id", "type", "payload"].contains(&key.as_str()));
        of_request(message.get("payload")?.as_object().filter(|_| is_start)?)
    });
    operations.unwrap_or_default()
}

pub(super) fn in_query(url: &Url) -> Vec<Operation> {
    let documents = url.query_pairs().filter(|(name, text)| name == "query" && text.contains('{'));
    documents.filter_map(|(_, text)| parse(&text, None)).flatten().collect()
}

fn unambiguous(text: &str) -> Option<Value> {
    let is_likely = text.contains("\"query\"") || text.contains("\"operationName\"");
    let parsed = is_likely.then(|| serde_json::from_str(text).ok())??;
    (!has_duplicate_keys(text, &parsed)).then_some(parsed)
}

fn of_request(request: &Map<String, Value>) -> Option<Vec<Operation>> {
    if !request.keys().all(|key| KEYS.contains(&key.as_str())) {
        return None;
    }
    let text = |key: &str| request.get(key).and_then(Value::as_str).filter(|it| !it.is_empty());
    let persisted = request.get("extensions").and_then(|it| it.get("persistedQuery"));
    // A server may run the query that the hash names, and not the one beside it.
    let is_named = |query: &&str| {
        persisted.is_none_or(|it| it["sha256Hash"] == format!("{:x}", Sha256::digest(query)))
    };
    match text("query").filter(is_named) {
        Some(query) => parse(query, text("operationName")),
        None => {
            let name = persisted.and(text("operationName"))?.to_owned();
            Some(vec![Operation {
                name: Some(name),
                fields: Vec::new(),
                kind: OperationKind::Persisted,
            }])
        }
    }
}
