"""Packs the built extension. Usage: pack.py OUTPUT.vsix"""

import json
import sys
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

FOLDER = Path(__file__).parent
MEDIA_TYPES = {
    "js": "application/javascript",
    "json": "application/json",
    "md": "text/markdown",
    "txt": "text/plain",
    "vsixmanifest": "text/xml",
}


def manifest(package: dict[str, Any]) -> Element:
    root = Element("PackageManifest", Version="2.0.0", xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011")
    metadata = SubElement(root, "Metadata")
    identity = {"Id": package["name"], "Version": package["version"], "Publisher": package["publisher"]}
    SubElement(metadata, "Identity", identity, Language="en-US")
    SubElement(metadata, "DisplayName").text = package["displayName"]
    SubElement(metadata, "Description").text = package["description"]
    SubElement(metadata, "Categories").text = ",".join(package["categories"])
    properties = SubElement(metadata, "Properties")
    SubElement(properties, "Property", Id="Microsoft.VisualStudio.Code.Engine", Value=package["engines"]["vscode"])
    SubElement(SubElement(root, "Installation"), "InstallationTarget", Id="Microsoft.VisualStudio.Code")
    SubElement(root, "Dependencies")
    assets = SubElement(root, "Assets")
    for kind, path in (("Code.Manifest", "package.json"), ("Services.Content.Details", "README.md")):
        SubElement(assets, "Asset", Type=f"Microsoft.VisualStudio.{kind}", Path=f"extension/{path}", Addressable="true")
    return root


def content_types() -> Element:
    root = Element("Types", xmlns="http://schemas.openxmlformats.org/package/2006/content-types")
    for extension, media_type in MEDIA_TYPES.items():
        SubElement(root, "Default", Extension=f".{extension}", ContentType=media_type)
    return root


def notices() -> str:
    """The licences of the packages that are bundled."""
    packages = json.loads((FOLDER / "package-lock.json").read_text())["packages"]
    parts = []
    for path, entry in packages.items():
        if path and not entry.get("dev"):
            texts = [file.read_text() for file in sorted((FOLDER / path).glob("[Ll][Ii][Cc][Ee][Nn][SsCc]*"))]
            parts += [f"{path.rpartition('node_modules/')[2]} {entry['version']}: {entry['license']}", *texts]
    return "\n\n".join(parts)


def main(output: Path) -> None:
    package = json.loads((FOLDER / "package.json").read_text())
    output.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, root in (("extension.vsixmanifest", manifest(package)), ("[Content_Types].xml", content_types())):
            archive.writestr(name, ElementTree.tostring(root, "utf-8", xml_declaration=True))
        archive.writestr("extension/ThirdPartyNotices.txt", notices())
        for pattern in ["package.json", *package["files"]]:
            files = sorted(FOLDER.glob(pattern))
            if not files:
                sys.exit(f"{pattern} is missing; `tools/dev vsix` builds it")
            for file in files:
                archive.write(file, f"extension/{file.relative_to(FOLDER)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
