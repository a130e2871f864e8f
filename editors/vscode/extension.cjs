// Starts `nxc lsp` for Nx files.
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const settings = vscode.workspace.getConfiguration('nx');
  const server = { command: settings.get('compiler', 'nxc'), args: ['lsp', ...settings.get('options', [])] };
  const client = new LanguageClient('nx', 'Nx', server, { documentSelector: [{ language: 'nx' }] });
  context.subscriptions.push(client);
  await client.start();
};
