//! Statements and their parameters, in the SQL that both databases share.

use sqlx::any::AnyArguments;
use sqlx::{Arguments, AssertSqlSafe};

/// A statement and the values of its `$1`, `$2` and so on.
macro_rules! sql {
    ($text:expr $(, $param:expr)* $(,)?) => {
        $crate::sql::Sql::new($text, $crate::sql::values![$($param),*])
    };
}

macro_rules! values {
    ($($param:expr),* $(,)?) => {
        vec![$($crate::sql::Param::value(&$param)),*]
    };
}

pub(crate) use {sql, values};

/// A parameter. A null has a type too, because PostgreSQL asks for one.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Vec<u8>),
}

pub(crate) trait Param {
    const NULL: Value = Value::Text(None);

    fn value(&self) -> Value;
}

impl Param for i64 {
    const NULL: Value = Value::Integer(None);

    fn value(&self) -> Value {
        Value::Integer(Some(*self))
    }
}

impl Param for str {
    /// PostgreSQL rejects NUL in text.
    fn value(&self) -> Value {
        Value::Text(Some(self.replace('\0', "\u{fffd}")))
    }
}

impl Param for String {
    fn value(&self) -> Value {
        self.as_str().value()
    }
}

impl Param for Vec<u8> {
    fn value(&self) -> Value {
        Value::Bytes(self.clone())
    }
}

impl<T: Param + ?Sized> Param for &T {
    const NULL: Value = T::NULL;

    fn value(&self) -> Value {
        T::value(self)
    }
}

impl<T: Param> Param for Option<T> {
    fn value(&self) -> Value {
        self.as_ref().map_or(T::NULL, T::value)
    }
}

/// A statement. Its text comes from this crate alone; whatever a user wrote travels as a parameter.
#[derive(Clone, Debug)]
pub(crate) struct Sql {
    text: String,
    values: Vec<Value>,
}

impl Sql {
    pub fn new(text: impl Into<String>, values: Vec<Value>) -> Self {
        Self { text: text.into(), values }
    }

    pub fn push(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    /// Appends `($n, $m, …)`. No values give `(NULL)`, which nothing is `IN`.
    pub fn tuple(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        let first = self.values.len() + 1;
        self.values.extend(values);
        let places: Vec<_> = (first..=self.values.len()).map(|number| format!("${number}")).collect();
        self.push(&format!("({})", if places.is_empty() { "NULL".into() } else { places.join(", ") }))
    }

    /// Appends `AND column IN (…)`.
    pub fn and_in(self, column: &str, values: impl IntoIterator<Item = impl Param>) -> Self {
        self.push(&format!(" AND {column} IN ")).tuple(values.into_iter().map(|value| value.value()))
    }

    /// Appends `AND column = value`, if there is a value.
    pub fn and_eq(self, column: &str, value: Option<impl Param>) -> Self {
        match value {
            Some(value) => self.push(&format!(" AND {column} = ")).tuple([value.value()]),
            None => self,
        }
    }

    /// Puts `text` before the statement.
    pub fn after(mut self, text: &str) -> Self {
        self.text.insert_str(0, text);
        self
    }

    pub fn into_parts(self) -> Result<(AssertSqlSafe<String>, AnyArguments), sqlx::Error> {
        let mut arguments = AnyArguments::default();
        for value in self.values {
            match value {
                Value::Integer(integer) => arguments.add(integer),
                Value::Text(text) => arguments.add(text),
                Value::Bytes(bytes) => arguments.add(bytes),
            }
            .map_err(sqlx::Error::Encode)?;
        }
        Ok((AssertSqlSafe(self.text), arguments))
    }
}
