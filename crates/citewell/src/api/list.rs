//! The shape that all lists share, and that of a deletion.

use axum::Json;
use citewell_store::{Listing, Paging};
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use super::extract::Params;
use super::{ApiError, Reply};
use crate::fields::{Invalid, within};

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageParams {
    /// How many items to return.
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<i64>,
    /// The `last_id` of the page before.
    after: Option<String>,
}

pub fn paging(params: &Params) -> Result<Paging, Invalid> {
    let integer = |text: &str| text.parse().map_err(|_| Invalid::value("Input should be a valid integer"));
    let PageParams { limit, after } = PageParams {
        limit: params.get("limit", |text| within(integer(text)?, &(1..=1000)))?,
        after: params.text("after")?,
    };
    Ok(Paging { limit: limit.unwrap_or(100) as usize, after })
}

#[derive(Serialize, ToSchema)]
pub struct List<T> {
    /// Always `list`.
    object: &'static str,
    data: Vec<T>,
    first_id: Option<String>,
    last_id: Option<String>,
    has_more: bool,
}

impl<T> List<T> {
    pub fn new(data: Vec<T>, has_more: bool, id: impl Fn(&T) -> &str) -> Json<Self> {
        let [first_id, last_id] = [data.first(), data.last()].map(|item| item.map(|item| id(item).to_owned()));
        Json(Self { object: "list", data, first_id, last_id, has_more })
    }

    pub fn of<R: Into<T>>(page: Listing<R>, id: impl Fn(&T) -> &str) -> Json<Self> {
        Self::new(page.items.into_iter().map(Into::into).collect(), page.has_more, id)
    }
}

#[derive(Serialize, ToSchema)]
pub struct Deleted {
    id: String,
    /// The kind of thing, and `.deleted`.
    object: String,
    deleted: bool,
    /// Only for a document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunks_deleted: Option<i64>,
    /// Only for a namespace, or a source that took its documents along.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub documents_deleted: Option<usize>,
}

impl Deleted {
    /// The reply to a DELETE of a `Thing`, if it was `found`.
    pub fn reply(found: bool, thing: &str, id: impl ToString) -> Reply<Self> {
        let object = format!("{}.deleted", thing.to_lowercase().replace(' ', "_"));
        let deleted = Self { id: id.to_string(), object, deleted: true, chunks_deleted: None, documents_deleted: None };
        if found { Ok(Json(deleted)) } else { Err(ApiError::not_found(thing)) }
    }
}
