/** Finds `podmate`. Only full paths count, so a file of that name in the workspace is never run by accident. */

import { execFile } from "node:child_process";
import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { type ExtensionContext, workspace } from "vscode";
import type { Executable } from "vscode-languageclient/node";

const NAME = process.platform === "win32" ? "podmate.exe" : "podmate";

const INSTALL = 'Run "pipx install --force ." in a clone of Podmate, or give its path in the setting podmate.path.';

/** It is tried first, since the client says nothing useful of a server that ends at once. Errors say what to do. */
export async function languageServer(context: ExtensionContext): Promise<Executable> {
  const [command, ...rest] = findPodmate(context);
  const args = [...rest, "lsp"];
  // Windows would look for git in the current folder first.
  const options = { cwd: homedir() };
  try {
    await promisify(execFile)(command, [...args, "--help"], { ...options, windowsHide: true, timeout: 60_000 });
  } catch {
    throw new Error(`${command} cannot run Podmate's language server, and may be too old. ${INSTALL}`);
  }
  return { command, args, options };
}

/** The program and its first arguments. */
function findPodmate(context: ExtensionContext): [string, ...string[]] {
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
  throw new Error(`Podmate is not installed. ${INSTALL}`);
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
