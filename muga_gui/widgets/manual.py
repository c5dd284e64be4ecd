"""The manual, read from the files that ship with MuGA."""

import re
from itertools import product

from PySide6.QtCore import Qt, QUrl, Slot
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QFont,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QTextBrowser, QWidget

import resources
from muga_gui.style import theme
from muga_gui.widgets.dialogs import Dialog
from muga_gui.widgets.layout import Split, card, fill

CONTENTS = "README.md"
_PICTURE_WIDTH = 700


def outline() -> list[tuple[str, str]]:
    """Return each title of the contents page with its file. The title of a part has no file."""
    text = (resources.MANUAL / CONTENTS).read_text("utf-8")
    found = re.findall(r"^## (.+)|^- \[(.+?)\]\((.+?)\)", text, re.MULTILINE)
    return [("Contents", CONTENTS), *((part or title, page) for part, title, page in found)]


def anchor(heading: str) -> str:
    """Return the name by which a Markdown link refers to a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def rule_table(table: QTextTable, gap: int = 5) -> None:
    """Give a table a line under each row, and no other lines. `gap` parts its columns."""
    style = table.format()
    style.setCellPadding(5)
    style.setCellSpacing(0)
    style.setBorder(0)
    style.setTopMargin(6)
    style.setBottomMargin(10)
    table.setFormat(style)
    for row, column in product(range(table.rows()), range(table.columns())):
        cell = table.cellAt(row, column)
        edges = cell.format().toTableCellFormat()
        edges.setRightPadding(gap)
        edges.setBottomBorder(1)
        edges.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        edges.setBottomBorderBrush(QColor(theme.colours.border))
        cell.setFormat(edges)


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(str(resources.MANUAL / QUrl(name).path()))
        ratio = self.devicePixelRatioF()
        width = round(ratio * min(image.width(), _PICTURE_WIDTH))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "MuGA manual")
        self.setWindowFlags(Qt.WindowType.Window)
        self._pages: list[str] = []
        self.contents, self.browser = QListWidget(), _Browser()
        self.contents.setAccessibleName("Pages")
        self.contents.setWordWrap(True)
        self.contents.setSpacing(1)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._headings: dict[str, QTextBlock] = {}
        self.browser.setAccessibleName("Page")
        bold = QFont()
        bold.setBold(True)
        for title, page in outline():
            self._pages.append(page)
            item = QListWidgetItem(title if page else title.upper(), self.contents)
            if not page:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setFont(bold)
        self.browser.setOpenLinks(False)
        self.browser.anchorClicked.connect(self._follow)
        self.contents.currentRowChanged.connect(self._show_row)
        fill(self, Split("", (card(self.contents), 22), (card(self.browser), 78)), margin=8)
        self.resize(1040, min(760, self.screen().availableSize().height() - 100))

    def show_page(self, name: str) -> None:
        self.contents.setCurrentRow(self._pages.index(name))
        self.show()
        self.raise_()

    def restyle(self) -> None:
        scrolled = self.browser.verticalScrollBar().value()
        self._show_row(self.contents.currentRow())
        self.browser.verticalScrollBar().setValue(scrolled)

    @Slot(int)
    def _show_row(self, row: int) -> None:
        """The page is formatted before it is shown, or each change would lay it out again."""
        old, document = self.browser.document(), QTextDocument(self.browser)
        document.setDefaultFont(self.browser.font())
        document.setDocumentMargin(12)
        document.setMarkdown((resources.MANUAL / self._pages[row]).read_text("utf-8"))
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                rule_table(frame)
        block, self._headings = document.begin(), {}
        while block.isValid():
            if (style := block.blockFormat()).headingLevel():
                self._headings[anchor(block.text())] = block
                style.setTopMargin(16)
                style.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(style)
            block = block.next()
        if old.parent() is self.browser:
            old.deleteLater()
        self.browser.setDocument(document)

    @Slot(QUrl)
    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
            return
        if link.path() and link.path() in self._pages:
            self.show_page(link.path())
        if (heading := self._headings.get(link.fragment())) is not None:
            place = self.browser.document().documentLayout().blockBoundingRect(heading)
            self.browser.verticalScrollBar().setValue(int(place.top()))
