"""A page's Markdown, with its tables and the pictures beside the lesson. HTML stays text."""

import math
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QEvent, QSize, Qt, QUrl, Slot
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QImageReader,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextImageFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser

from engine.support.errors import InputError
from engine.teaching.lessons.pictures import read_picture
from muga_gui.widgets.manual import rule_table

_FEATURE = QTextDocument.MarkdownFeature
_LARGEST = QSize(2000, 2000)
_MOST_PIXELS = 25_000_000  # Decoding a larger picture would hold the window up.


def _decoded(content: bytes, name: str) -> QImage:
    buffer = QBuffer()
    buffer.setData(QByteArray(content))
    reader = QImageReader(buffer)
    reader.setAutoTransform(True)
    size = reader.size()
    if size.width() * size.height() > _MOST_PIXELS:
        raise InputError(f"The picture {name[:80]} has more than {_MOST_PIXELS:,} pixels.")
    if size.boundedTo(_LARGEST) != size:
        reader.setScaledSize(size.scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio))
    if (image := reader.read()).isNull():
        raise InputError(f"The picture {name[:80]} is damaged.")
    return image


def _pictures_of(document: QTextDocument) -> list[tuple[int, QTextImageFormat]]:
    """The position and the format of each picture, from the last to the first."""
    found, block = [], document.begin()
    while block.isValid():
        for span in block.textFormats():
            if span.format.isImageFormat():
                first, style = block.position() + span.start, span.format.toImageFormat()
                found += [(first + each, style) for each in range(span.length)]
        block = block.next()
    return found[::-1]


class PageText(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._markdown, self._folder = "", Path()
        self._images: dict[str, QImage | str] = {}
        """Each picture, or the reason why it is not shown."""
        self._room = QSize(600, 300)
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setStyleSheet("QTextBrowser { background: transparent; }")
        self.anchorClicked.connect(self._follow)

    def show_markdown(self, markdown: str, folder: Path) -> None:
        self._markdown, self._folder, self._images = markdown, folder, {}
        self._render()

    def height_within(self, room: QSize, markdown: str | None = None) -> int:
        """The height that its text, or another, needs at that width. Pictures shrink to fit."""
        if room != self._room:
            self._room = room
            if self._images:
                self._render()
        document = self._document_of(self._markdown if markdown is None else markdown)
        document.setTextWidth(room.width())
        return math.ceil(document.size().height())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._render()

    def restyle(self) -> None:
        self._render()

    def _render(self) -> None:
        old, document = self.document(), self._document_of(self._markdown)
        if old.parent() is self:
            old.deleteLater()
        document.setParent(self)
        self.setDocument(document)

    def _document_of(self, markdown: str) -> QTextDocument:
        """The pictures are replaced before any layout, which would load them by their names."""
        document = QTextDocument()
        document.setDefaultFont(self.font())
        document.setDocumentMargin(0)
        markdown = markdown.replace("![](", "![picture](")  # Qt drops one that has no description.
        document.setMarkdown(markdown, _FEATURE.MarkdownDialectGitHub | _FEATURE.MarkdownNoHTML)
        for position, style in _pictures_of(document):
            cursor = QTextCursor(document)
            cursor.setPosition(position)
            cursor.setPosition(position + 1, QTextCursor.MoveMode.KeepAnchor)
            if isinstance(image := self._image(style.name()), str):
                described = style.stringProperty(QTextFormat.Property.ImageAltText)
                cursor.insertText(
                    f"[{described}: {image}]" if described else image, QTextCharFormat()
                )
            else:
                cursor.insertImage(self._fitted(image))
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                rule_table(frame, gap=14)
        return document

    def _image(self, name: str) -> QImage | str:
        if name not in self._images:
            try:
                self._images[name] = _decoded(read_picture(self._folder, name), name)
            except InputError as error:
                self._images[name] = str(error)
        return self._images[name]

    def _fitted(self, image: QImage) -> QImage:
        ratio = self.devicePixelRatioF()
        room = image.size().boundedTo((self._room * 0.92).expandedTo(QSize(20, 20)))
        fitted = image.scaled(
            room * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        fitted.setDevicePixelRatio(ratio)
        return fitted

    @Slot(QUrl)
    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
