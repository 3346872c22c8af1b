/** Finds `podmate`. Only full paths count, so a file of that name in the workspace is never run by accident. */

import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { type ExtensionContext, workspace } from "vscode";

const NAME = process.platform === "win32" ? "podmate.exe" : "podmate";

/** The program and its first arguments. It throws a sentence that says what to do. */
export function findPodmate(context: ExtensionContext): [string, ...string[]] {
  const chosen = workspace.getConfiguration("podmate").get<unknown>("path");
  if (chosen) {
    const path = String(chosen).replace(/^~(?=[\\/])/, () => homedir());
    if (isProgram(path)) return [path];
    throw new Error("The setting podmate.path is not the full path of a program.");
  }
  const [installer, ...rest] = installedBy(context);
  if (installer && isProgram(installer)) return [installer, ...rest];
  // An editor that was started from the desktop may lack pipx's folder.
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".local", "bin")];
  const found = folders.map((folder) => join(folder, NAME)).find(isProgram);
  if (found) return [found];
  throw new Error(
    'Podmate is not installed. Run "pipx install ." in a clone of Podmate, or give its path in the setting podmate.path.',
  );
}

/** `podmate init` notes its own command in the extension as it installs it. */
function installedBy(context: ExtensionContext): string[] {
  try {
    return JSON.parse(readFileSync(context.asAbsolutePath("command.json"), "utf8"));
  } catch {
    return [];
  }
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}
