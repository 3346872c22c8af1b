/** Draws Podmate's diagnostics in the gutter and the overview ruler. */

import {
  DiagnosticSeverity,
  type ExtensionContext,
  languages,
  OverviewRulerLane,
  Range,
  type TextEditor,
  ThemeColor,
  window,
} from "vscode";

const LOOKS = [
  { severity: DiagnosticSeverity.Error, icon: "conflict", colour: "editorOverviewRuler.errorForeground" },
  { severity: DiagnosticSeverity.Warning, icon: "warning", colour: "editorOverviewRuler.warningForeground" },
  { severity: DiagnosticSeverity.Hint, icon: "nearby", colour: "editorOverviewRuler.infoForeground" },
];

export function drawGutters(context: ExtensionContext): void {
  const decorations = LOOKS.map(({ severity, icon, colour }) => ({
    severity,
    type: window.createTextEditorDecorationType({
      gutterIconPath: context.asAbsolutePath(`media/${icon}.svg`),
      gutterIconSize: "contain",
      overviewRulerColor: new ThemeColor(colour),
      overviewRulerLane: OverviewRulerLane.Center,
    }),
  }));

  function draw(editor: TextEditor): void {
    const lines = [...worstByLine(editor)];
    for (const { severity, type } of decorations) {
      const ranges = lines.filter(([, worst]) => worst === severity).map(([line]) => new Range(line, 0, line, 0));
      editor.setDecorations(type, ranges);
    }
  }

  context.subscriptions.push(
    ...decorations.map(({ type }) => type),
    window.onDidChangeVisibleTextEditors((editors) => editors.forEach(draw)),
    languages.onDidChangeDiagnostics(({ uris }) => {
      const changed = new Set(uris.map(String));
      window.visibleTextEditors.filter((editor) => changed.has(String(editor.document.uri))).forEach(draw);
    }),
  );
}

/** A line has room for one icon. The lower a severity's number, the worse it is. */
function worstByLine(editor: TextEditor): Map<number, DiagnosticSeverity> {
  const worst = new Map<number, DiagnosticSeverity>();
  for (const { source, range, severity } of languages.getDiagnostics(editor.document.uri)) {
    if (source !== "podmate") continue;
    for (let line = range.start.line; line <= range.end.line; line++) {
      const shown = severity === DiagnosticSeverity.Information ? DiagnosticSeverity.Hint : severity;
      worst.set(line, Math.min(shown, worst.get(line) ?? shown));
    }
  }
  return worst;
}
