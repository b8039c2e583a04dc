//! The smallest files that hold what a test is about.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const OOXML: &str = "http://schemas.openxmlformats.org";

/// A PDF on letter paper. `/F` is Helvetica, `/B` is its bold, and [`Pdf::object`]s are numbered from 4.
#[derive(Default)]
pub struct Pdf {
    /// More entries for the catalog.
    pub catalog: &'static str,
    /// Another font to be `/F`.
    pub font: Option<String>,
    /// More resources for the pages that follow.
    pub resources: &'static str,
    objects: Vec<String>,
    pages: Vec<usize>,
}

impl Pdf {
    pub fn object(mut self, object: &str) -> Self {
        self.objects.push(object.into());
        self
    }

    pub fn page(self, content: &str) -> Self {
        self.page_with("", content)
    }

    pub fn page_with(self, entries: &str, content: &str) -> Self {
        let stream = self.objects.len() + 4;
        let fonts = "/Font << /F 3 0 R /B << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >> >>";
        let resources = format!("/MediaBox [0 0 612 792] /Resources << {fonts} {} >>", self.resources);
        let mut pdf = self
            .object(&format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()))
            .object(&format!("<< /Type /Page /Parent 2 0 R {resources} /Contents {stream} 0 R {entries} >>"));
        pdf.pages.push(stream + 1);
        pdf
    }

    pub fn bytes(self) -> Vec<u8> {
        let kids: String = self.pages.iter().map(|page| format!("{page} 0 R ")).collect();
        let first = [
            format!("<< /Type /Catalog /Pages 2 0 R {} >>", self.catalog),
            format!("<< /Type /Pages /Count {} /Kids [{kids}] >>", self.pages.len()),
            self.font.unwrap_or("<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".into()),
        ];
        let (mut file, mut index) = (String::from("%PDF-1.7\n"), String::from("0000000000 65535 f \n"));
        for (object, number) in first.iter().chain(&self.objects).zip(1..) {
            index += &format!("{:010} 00000 n \n", file.len());
            file += &format!("{number} 0 obj\n{object}\nendobj\n");
        }
        let (size, start) = (self.objects.len() + 4, file.len());
        let trailer = format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n");
        format!("{file}xref\n0 {size}\n{index}{trailer}").into_bytes()
    }
}

pub fn pdf(content: &str) -> Vec<u8> {
    Pdf::default().page(content).bytes()
}

/// Draws 10-point text on one of the page's lines, which are 12 points apart and counted from the top.
pub fn at(x: u32, line: u32, text: &str) -> String {
    format!("BT /F 10 Tf {x} {} Td ({text}) Tj ET\n", 720 - 12 * line)
}

/// The same in bold.
pub fn bold(x: u32, line: u32, text: &str) -> String {
    at(x, line, text).replacen("/F", "/B", 1)
}

pub fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Each link's id is its target.
fn relationships(links: &[(&str, &str)]) -> String {
    let link = |(kind, target): &(&str, &str)| {
        format!(
            r#"<Relationship Id="{target}" Type="{OOXML}/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        )
    };
    let links: String = links.iter().map(link).collect();
    format!(r#"<Relationships xmlns="{OOXML}/package/2006/relationships">{links}</Relationships>"#)
}

pub fn run(text: &str) -> String {
    format!("<w:r><w:t>{text}</w:t></w:r>")
}

pub fn paragraph(text: &str) -> String {
    format!("<w:p>{}</w:p>", run(text))
}

pub fn docx(body: &str) -> Vec<u8> {
    docx_with_footer(body, "")
}

/// List 1 is numbered `1.`, and `(a)` within that. The style `Draft` inherits being hidden, and `Banner` is shaded.
pub fn docx_with_footer(body: &str, footer: &str) -> Vec<u8> {
    let part = |root: &str, content: &str| {
        format!(r#"<w:{root} xmlns:w="{OOXML}/wordprocessingml/2006/main">{content}</w:{root}>"#)
    };
    let numbering = r#"<w:abstractNum w:abstractNumId="0">
        <w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
        <w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="(%2)"/></w:lvl>
        </w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"#;
    let styles = r#"<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
        <w:style w:styleId="Draft"><w:basedOn w:val="Secret"/></w:style>
        <w:style w:styleId="Banner"><w:pPr><w:shd w:val="clear" w:fill="003366"/></w:pPr></w:style>"#;
    let links = [("numbering", "numbering.xml"), ("footer", "footer.xml"), ("styles", "styles.xml")];
    zip(&[
        ("word/styles.xml", &part("styles", styles)),
        ("word/document.xml", &part("document", &format!("<w:body>{body}</w:body>"))),
        ("word/_rels/document.xml.rels", &relationships(&links)),
        ("word/numbering.xml", &part("numbering", numbering)),
        ("word/footer.xml", &part("ftr", footer)),
        ("docProps/core.xml", "<properties><title>Fees &amp; costs</title></properties>"),
    ])
}

/// A workbook of one visible sheet and one hidden. Style `n` has the `n`th of `formats`, counted from 1.
pub fn xlsx(sheet: &str, formats: &[&str], strings: &str) -> Vec<u8> {
    let numbered = || formats.iter().zip(164..);
    let codes: String = numbered().map(|(code, id)| format!("<numFmt numFmtId='{id}' formatCode='{code}'/>")).collect();
    let styles: String = numbered().map(|(_, id)| format!("<xf numFmtId='{id}'/>")).collect();
    xlsx_styled(sheet, &format!("<numFmts>{codes}</numFmts><cellXfs><xf/>{styles}</cellXfs>"), strings)
}

pub fn xlsx_styled(sheet: &str, styles: &str, strings: &str) -> Vec<u8> {
    let sheets = r#"<sheet name="Sheet1" r:id="sheet.xml"/><sheet name="Draft" state="hidden" r:id="sheet.xml"/>"#;
    let links = [("worksheet", "sheet.xml"), ("styles", "styles.xml"), ("sharedStrings", "strings.xml")];
    zip(&[
        ("xl/workbook.xml", &format!("<workbook><sheets>{sheets}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", &relationships(&links)),
        ("xl/sheet.xml", &format!("<worksheet>{sheet}</worksheet>")),
        ("xl/strings.xml", &format!("<sst>{strings}</sst>")),
        ("xl/styles.xml", &format!("<styleSheet>{styles}</styleSheet>")),
    ])
}

/// A workbook with these settings, and one sheet that has these shapes on it.
pub fn xlsx_with_shapes(settings: &str, sheet: &str, shapes: &str) -> Vec<u8> {
    zip(&[
        (
            "xl/workbook.xml",
            &format!(r#"<workbook><sheets><sheet name="Sheet1" r:id="sheet.xml"/></sheets>{settings}</workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels", &relationships(&[("worksheet", "sheet.xml")])),
        ("xl/sheet.xml", &format!("<worksheet>{sheet}</worksheet>")),
        ("xl/_rels/sheet.xml.rels", &relationships(&[("drawing", "drawing.xml")])),
        ("xl/drawing.xml", &format!("<wsDr>{shapes}</wsDr>")),
    ])
}

/// A sheet's rows of text.
pub fn sheet_data(rows: &[&[&str]]) -> String {
    let cell = |text: &&str| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
    let rows: String =
        rows.iter().map(|row| format!("<row>{}</row>", row.iter().map(cell).collect::<String>())).collect();
    format!("<sheetData>{rows}</sheetData>")
}

/// A shape with these properties, and one run with those.
pub fn shape(properties: &str, run: &str, text: &str) -> String {
    format!("<p:sp>{properties}<p:txBody><a:p><a:r>{run}<a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>")
}

pub fn pptx(slides: [&str; 3]) -> Vec<u8> {
    pptx_of(slides.map(|text| ("", shape("", "", text))))
}

/// Each slide has its attributes and its shapes, and is 1,000 units square.
pub fn pptx_of(slides: [(&str, String); 3]) -> Vec<u8> {
    let part = |root: &str, attributes: &str, content: &str| {
        format!(
            r#"<p:{root} {attributes} xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main"
                xmlns:r="{OOXML}/officeDocument/2006/relationships">{content}</p:{root}>"#
        )
    };
    let [first, second, third] = slides.map(|(attributes, shapes)| {
        part("sld", attributes, &format!("<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"))
    });
    // The names of the parts say nothing of their order.
    let names = ["c.xml", "a.xml", "b.xml"];
    let list: String = names.iter().map(|name| format!(r#"<p:sldId id="256" r:id="{name}"/>"#)).collect();
    zip(&[
        (
            "ppt/presentation.xml",
            &part("presentation", "", &format!("<p:sldIdLst>{list}</p:sldIdLst><p:sldSz cx='1000' cy='1000'/>")),
        ),
        ("ppt/_rels/presentation.xml.rels", &relationships(&names.map(|name| ("slide", name)))),
        ("ppt/a.xml", &second),
        ("ppt/b.xml", &third),
        ("ppt/c.xml", &first),
    ])
}

/// `kind` is `text` or `spreadsheet`.
pub fn open_document(kind: &str, body: &str) -> Vec<u8> {
    open_document_styled(kind, "", body)
}

pub fn open_document_styled(kind: &str, styles: &str, body: &str) -> Vec<u8> {
    let namespaces = ["office", "text", "table", "style", "fo"]
        .map(|name| format!("xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'"));
    let body = format!(
        "<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>"
    );
    let content = format!("<office:document-content {}>{body}</office:document-content>", namespaces.join(" "));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, text) in [("mimetype", format!("application/vnd.oasis.opendocument.{kind}")), ("content.xml", content)] {
        archive.start_file(name, stored).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
