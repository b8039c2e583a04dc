//! The formats that can be read, and their names.

/// A kind of file that [`extract`](crate::extract) reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Portable Document Format.
    Pdf,
    /// Word 2007 and later.
    Docx,
    /// Word 97 to 2003.
    Doc,
    /// Excel 2007 and later.
    Xlsx,
    /// Excel 97 to 2003.
    Xls,
    /// PowerPoint 2007 and later.
    Pptx,
    /// OpenDocument text.
    Odt,
    /// OpenDocument spreadsheet.
    Ods,
    /// Rich Text Format.
    Rtf,
    /// Values separated by commas, semicolons or bars.
    Csv,
    /// Values separated by tabs.
    Tsv,
    /// CommonMark, with GitHub's tables.
    Markdown,
    /// Plain text.
    Text,
    /// A web page.
    Html,
}

/// What a format is called. The first of each list is the usual one.
struct Names {
    label: &'static str,
    extensions: &'static [&'static str],
    media_types: &'static [&'static str],
}

impl Format {
    /// Every format, in the order that messages list them.
    pub const ALL: [Format; 14] = [
        Self::Pdf,
        Self::Docx,
        Self::Doc,
        Self::Xlsx,
        Self::Xls,
        Self::Pptx,
        Self::Odt,
        Self::Ods,
        Self::Rtf,
        Self::Csv,
        Self::Tsv,
        Self::Markdown,
        Self::Text,
        Self::Html,
    ];

    /// The format that a filename's extension names, in any case.
    pub fn from_filename(name: &str) -> Option<Format> {
        let (_, extension) = name.rsplit_once('.')?;
        Self::named(extension, |names| names.extensions)
    }

    pub(super) fn from_media_type(media_type: &str) -> Option<Format> {
        Self::named(media_type, |names| names.media_types)
    }

    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        self.names().extensions[0]
    }

    /// What to call the format in a sentence.
    pub fn label(self) -> &'static str {
        self.names().label
    }

    /// The registered media type.
    pub fn media_type(self) -> &'static str {
        self.names().media_types[0]
    }

    /// Whether the format's parser may panic, hang or exhaust memory, and so belongs in a process of its own.
    pub fn needs_isolation(self) -> bool {
        !matches!(self, Self::Csv | Self::Tsv | Self::Markdown | Self::Text | Self::Html)
    }

    fn named(name: &str, among: impl Fn(Names) -> &'static [&'static str]) -> Option<Format> {
        Self::ALL.into_iter().find(|format| among(format.names()).iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    fn names(self) -> Names {
        let (label, extensions, media_types): (_, &[_], &[_]) = match self {
            Self::Pdf => ("PDF", &["pdf"], &["application/pdf", "application/x-pdf"]),
            Self::Docx => {
                ("DOCX", &["docx"], &["application/vnd.openxmlformats-officedocument.wordprocessingml.document"])
            }
            Self::Doc => ("DOC", &["doc"], &["application/msword"]),
            Self::Xlsx => ("XLSX", &["xlsx"], &["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"]),
            Self::Xls => ("XLS", &["xls"], &["application/vnd.ms-excel"]),
            Self::Pptx => {
                ("PPTX", &["pptx"], &["application/vnd.openxmlformats-officedocument.presentationml.presentation"])
            }
            Self::Odt => ("ODT", &["odt"], &["application/vnd.oasis.opendocument.text"]),
            Self::Ods => ("ODS", &["ods"], &["application/vnd.oasis.opendocument.spreadsheet"]),
            Self::Rtf => ("RTF", &["rtf"], &["application/rtf", "text/rtf"]),
            Self::Csv => ("CSV", &["csv"], &["text/csv", "application/csv"]),
            Self::Tsv => ("TSV", &["tsv"], &["text/tab-separated-values"]),
            Self::Markdown => ("Markdown", &["md", "markdown"], &["text/markdown", "text/x-markdown"]),
            Self::Text => ("text", &["txt"], &["text/plain"]),
            Self::Html => ("HTML", &["html", "htm"], &["text/html", "application/xhtml+xml"]),
        };
        Names { label, extensions, media_types }
    }
}
