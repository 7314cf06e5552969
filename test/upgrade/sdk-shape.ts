import { fileURLToPath } from "node:url";
import ts from "typescript";
import { callable, fields, type Shape, whole } from "./breaks.ts";

/** Beside this file, so that its imports resolve. It is never on disk. */
const FILE = fileURLToPath(new URL("declarations.d.ts", import.meta.url));
/** The exported types that a program builds values of. It reads the others. */
const INPUT = /(Body|Query|Options|Defaults|Transport)$|^Where$/;

const OPTIONS = { strict: true, types: [], module: ts.ModuleKind.NodeNext, lib: ["lib.es2023.d.ts", "lib.dom.d.ts"] };
const host = ts.createCompilerHost(OPTIONS);
const parsed = new Map<string, ts.SourceFile | undefined>();

/** All that the text of a declaration file exports, as TypeScript resolves it. */
export function sdkShape(declarations: string): Shape {
  const file = ts.createSourceFile(FILE, declarations, ts.ScriptTarget.ES2023);
  const getSourceFile: typeof host.getSourceFile = (name, ...rest) => {
    if (name !== FILE && !parsed.has(name)) parsed.set(name, host.getSourceFile(name, ...rest));
    return name === FILE ? file : parsed.get(name);
  };
  const program = ts.createProgram([FILE], OPTIONS, { ...host, getSourceFile });
  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(file) as ts.Symbol).flatMap((alias) => {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    const shapes: [string, Shape][] = [];
    if (symbol.flags & ts.SymbolFlags.Value)
      shapes.push([alias.name, shapeOf(program, checker.getTypeOfSymbol(symbol))]);
    if (symbol.flags & ts.SymbolFlags.Type) {
      const shape = shapeOf(program, checker.getDeclaredTypeOfSymbol(symbol));
      shapes.push([`type ${alias.name}`, INPUT.test(alias.name) ? callable(shape) : shape]);
    }
    return shapes;
  });
  return whole(Object.fromEntries(exported));
}

function shapeOf(program: ts.Program, type: ts.Type, outer: ts.Type[] = []): Shape {
  const checker = program.getTypeChecker();
  const inner = (other: ts.Type) => shapeOf(program, other, [...outer, type]);
  if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.TypeParameter)) return {};
  if (type.isUnion()) return { anyOf: type.types.map(inner) };
  if (type.isLiteral()) return { type: typeof type.value, const: type.value };
  if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return { type: checker.typeToString(type) };
  if (outer.includes(type)) return { type: "object" };

  // The language's own types, such as `Promise` and `Array`, count by their name and first argument.
  const declaration = type.symbol?.flags & ts.SymbolFlags.Interface ? type.symbol.declarations?.[0] : undefined;
  if (declaration && program.isSourceFileDefaultLibrary(declaration.getSourceFile())) {
    const [argument] = checker.getTypeArguments(type as ts.TypeReference);
    return { type: type.symbol.name, ...(argument && { items: inner(argument) }) };
  }

  const members = type
    .getProperties()
    .filter(({ name }) => !name.startsWith("#") && !name.startsWith("__"))
    .map((member): [string, Shape, boolean] => [
      member.name,
      inner(checker.getTypeOfSymbol(member)),
      !(member.flags & ts.SymbolFlags.Optional),
    ]);
  const signatures = [...type.getCallSignatures(), ...type.getConstructSignatures()].map((signature) => {
    const parameters = signature.parameters.map((parameter, place): [string, Shape, boolean] => [
      `${place}`,
      inner(checker.getTypeOfSymbol(parameter)),
      !checker.isOptionalParameter(parameter.valueDeclaration as ts.ParameterDeclaration),
    ]);
    return callable(fields(parameters), inner(signature.getReturnType()));
  });
  if (signatures.length > 0) return { anyOf: signatures };
  const values = type.getStringIndexType();
  return { ...fields(members), ...(values && { additionalProperties: inner(values) }) };
}
