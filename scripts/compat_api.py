"""Turns rustdoc's JSON into a Rust file that compiles only while every public item still exists.

It calls each function with its declared types, and names each type, trait, variant and field.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Their impls cannot be named on stable Rust.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "UnsafeUnpin", "TrivialClone"}
# Rustdoc gives the module that defines an item, which may be private.
PUBLIC_ROOTS = {
    "wgpu": "wgpu",
    "wgpu_types": "wgpu",
    "glam": "glam",
    "bytemuck": "bytemuck",
}


class Api:
    def __init__(self, crate: Json) -> None:
        self.index: Json = crate["index"]
        self.paths: Json = crate["paths"]
        self.public = dict(self.exports(self.item(crate["root"]), ""))
        self.own_type = ""

    def item(self, number: int | str) -> Json:
        item: Json = self.index[str(number)]
        return item

    def exports(self, module: Json, prefix: str) -> Iterator[tuple[int, str]]:
        for item in map(self.item, module["inner"]["module"]["items"]):
            export = item["inner"].get("use", item)
            yield export["id"], prefix + export["name"]
            if "module" in item["inner"]:
                yield from self.exports(item, f"{prefix}{item['name']}::")

    def path(self, path: Json, lifetime: str = "") -> str:
        name = self.public.get(path["id"])
        if name is None:
            parts = self.paths[str(path["id"])]["path"]
            name = f"{PUBLIC_ROOTS.get(parts[0], f'std::{parts[1]}')}::{parts[-1]}"
        given = (path["args"] or {}).get("angle_bracketed", {})
        arguments = [
            self.type(each["type"], lifetime)
            if "type" in each
            else each["lifetime"].replace("'_", lifetime or "'_")
            for each in given.get("args", [])
        ]
        for each in given.get("constraints", []):
            arguments.append(
                f"{each['name']} = {self.type(each['binding']['equality']['type'], lifetime)}"
            )
        return f"{name}<{', '.join(arguments)}>" if arguments else name

    def type(self, given: Json, lifetime: str = "") -> str:
        """`lifetime` stands for those that are elided."""
        ((kind, inner),) = given.items()
        match kind:
            case "primitive" | "generic":
                return self.own_type if inner == "Self" else str(inner)
            case "resolved_path":
                return self.path(inner, lifetime)
            case "borrowed_ref":
                words = [inner["lifetime"] or lifetime, "mut" if inner["is_mutable"] else ""]
                return "&" + " ".join(filter(None, [*words, self.type(inner["type"], lifetime)]))
            case "slice":
                return f"[{self.type(inner, lifetime)}]"
            case "array":
                return f"[{self.type(inner['type'], lifetime)}; {inner['len']}]"
            case "tuple":
                return f"({''.join(self.type(each, lifetime) + ', ' for each in inner)})"
            case "impl_trait":
                return f"impl {self.bounds(inner, lifetime)}"
        raise NotImplementedError(f"a type of the kind {kind}")

    def bounds(self, bounds: list[Json], lifetime: str = "") -> str:
        traits = (bound["trait_bound"]["trait"] for bound in bounds if "trait_bound" in bound)
        return " + ".join(self.path(trait, lifetime) for trait in traits)

    def generics(self, generics: Json) -> list[str]:
        declared = []
        for each in generics["params"]:
            kind = each["kind"].get("type", {})
            bounds = list(kind.get("bounds", []))
            for clause in generics["where_predicates"]:
                if clause.get("bound_predicate", {}).get("type") == {"generic": each["name"]}:
                    bounds += clause["bound_predicate"]["bounds"]
            if not kind.get("is_synthetic"):
                declared.append(each["name"] + (f": {self.bounds(bounds)}" if bounds else ""))
        return declared

    def call(self, function: Json, path: str, outer: list[str]) -> str:
        inputs, output = function["sig"]["inputs"], function["sig"]["output"]
        borrows = bool(inputs) and inputs[0][0] == "self" and "borrowed_ref" in inputs[0][1]
        lifetime = "'this" if borrows else ""
        generics = [*filter(None, [lifetime]), *outer, *self.generics(function["generics"])]
        generics.sort(key=lambda name: not name.startswith("'"))
        names = [f"p{place}" for place in range(len(inputs))]
        parameters = ", ".join(
            f"{name}: {self.type(given, lifetime if label == 'self' else '')}"
            for name, (label, given) in zip(names, inputs, strict=True)
        )
        result = f" -> {self.type(output, lifetime)}" if output else ""
        head = f"{'const ' if function['header']['is_const'] else ''}fn f<{', '.join(generics)}>"
        return f"{head}({parameters}){result} {{ {path}({', '.join(names)}) }}"

    def impls(self, numbers: list[int]) -> Iterator[str]:
        traits: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for block in (self.item(number)["inner"]["impl"] for number in numbers):
            trait = block["trait"]
            if block["blanket_impl"] or block["is_negative"]:
                continue
            if trait and trait["path"] in UNSTABLE_TRAITS:
                continue
            self.own_type, generics = self.type(block["for"]), self.generics(block["generics"])
            if trait:
                own = self.type(block["for"], "'static")
                traits.setdefault((own, tuple(generics)), []).append(self.path(trait))
                continue
            for item in map(self.item, block["items"]):
                path = f"<{self.own_type}>::{item['name']}"
                if function := item["inner"].get("function"):
                    yield self.call(function, path, generics)
                else:
                    yield f"const C: {self.type(item['inner']['assoc_const']['type'])} = {path};"
        for (own, declared), bounds in traits.items():
            types = [name.split(":")[0] for name in declared if not name.startswith("'")]
            bound = f"This: {' + '.join(sorted(bounds))}"
            yield (
                f"fn is<{', '.join([*declared, bound])}>() {{}} "
                f"fn f<{', '.join(declared)}>() {{ is::<{', '.join([*types, own])}>() }}"
            )

    def fields(self, path: str, owner: str, kind: Json | str) -> str:
        """A pattern with each public field of a struct or a variant, and their types."""
        shape = {} if isinstance(kind, str) else kind
        numbers = shape.get("tuple") or (shape.get("struct") or shape.get("plain") or {}).get(
            "fields", []
        )
        fields = [self.item(number) for number in numbers if number is not None]
        pattern = "".join(f"{field['name']}: f{place}, " for place, field in enumerate(fields))
        types = "".join(
            f"let _: &{self.type(field['inner']['struct_field'])} = f{place}; "
            for place, field in enumerate(fields)
        )
        return f"fn f(value: &{owner}) {{ if let {path} {{ {pattern}.. }} = value {{ {types}}} }}"

    def checks(self, number: int, path: str) -> Iterator[str]:
        yield f"use tangency::{path} as _;"
        # A crate that is exported whole has no entry.
        ((kind, inner),) = self.index.get(str(number), {"inner": {"crate": {}}})["inner"].items()
        match kind:
            case "function":
                yield self.call(inner, path, [])
            case "constant":
                yield f"const C: {self.type(inner['type'])} = {path};"
            case "struct":
                if "plain" in inner["kind"] and inner["kind"]["plain"]["fields"]:
                    yield self.fields(path, path, inner["kind"])
                yield from self.impls(inner["impls"])
            case "enum":
                for variant in map(self.item, inner["variants"]):
                    shape = variant["inner"]["variant"]["kind"]
                    yield self.fields(f"{path}::{variant['name']}", path, shape)
                yield from self.impls(inner["impls"])


def main() -> None:
    api = Api(json.loads(Path(sys.argv[1]).read_text()))
    print("//! Every public item of the release. scripts/compat_api.py wrote this file.")
    print("#![allow(warnings)]\nuse tangency::*;")
    for number, path in sorted(api.public.items(), key=lambda export: export[1]):
        print()
        for check in api.checks(number, path):
            print(f"const _: () = {{ {check} }};")


if __name__ == "__main__":
    main()
