import type * as vscode from "vscode";
import { type Credential, decisionsAt } from "../../core/decisions/client";
import type { DecisionPage, Query } from "../../core/decisions/record";
import { DocketError } from "../../core/errors";
import type { Source } from "../../language-server/protocol";

export const SECRET = "docket.peryx";

/** The address is stored with the credentials, so that no setting can send them elsewhere. */
interface Stored {
  address: string;
  /** A token belongs to one route. A login has none. */
  credentials: (Credential & { route?: string | undefined })[];
}

/** The connection to Peryx. It lives in the editor's secret storage, and the language server never sees a credential. */
export class PeryxConnection {
  /** The server whose records this window's language server keeps. Every window shares the stored one. */
  private address: string | undefined;
  /** What `source` last gave. */
  lastSource: Source | null = null;

  constructor(private readonly secrets: vscode.SecretStorage) {}

  async source(): Promise<Source | null> {
    const stored = await this.stored();
    this.address ??= stored?.address;
    this.lastSource = stored
      ? {
          origin: stored.address,
          routes: stored.credentials.flatMap(({ route }) => route ?? []),
          anyRoute: stored.credentials.some(({ route }) => !route),
        }
      : null;
    return this.lastSource;
  }

  async fetch(query: Query): Promise<DecisionPage> {
    const stored = await this.stored();
    const credential =
      stored?.credentials.find(({ route }) => route === query.repository) ??
      stored?.credentials.find(({ route }) => !route);
    if (!stored || !credential) throw new DocketError('Run "Docket: Connect to Peryx" to give a token for this index.');
    if (stored.address !== this.address)
      throw new DocketError("Another window connected to a different Peryx. Reload this one to follow it.");
    return decisionsAt(stored.address, credential)(query);
  }

  async add(address: string, credential: Stored["credentials"][number]): Promise<void> {
    const stored = await this.stored();
    const others =
      stored?.address === address ? stored.credentials.filter(({ route }) => route !== credential.route) : [];
    await this.secrets.store(
      SECRET,
      JSON.stringify({ address, credentials: [...others, credential] } satisfies Stored),
    );
    this.address = address;
  }

  async forget(): Promise<void> {
    await this.secrets.delete(SECRET);
    this.lastSource = null;
  }

  private async stored(): Promise<Stored | undefined> {
    const text = await this.secrets.get(SECRET);
    return text ? JSON.parse(text) : undefined;
  }
}
