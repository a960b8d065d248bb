import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import { GoogleAuth } from "google-auth-library";
import { anthropicDriver, claudeOptions } from "../anthropic/driver.ts";
import type { Driver, DriverSettings } from "../driver.ts";

export function vertexDriver(settings: DriverSettings, place: { region: string; projectId: string }): Driver {
  // It keeps the token between calls. The SDK's client would also keep a failure to sign in, so each call has its own.
  const googleAuth = new GoogleAuth({
    projectId: place.projectId,
    scopes: "https://www.googleapis.com/auth/cloud-platform",
  });
  return anthropicDriver(
    settings,
    (fetch) => new AnthropicVertex({ ...claudeOptions(settings), ...place, googleAuth, fetch }),
  );
}
