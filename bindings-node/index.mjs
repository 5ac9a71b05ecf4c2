import hookseal from "./index.cjs";

export const {
  ConfigError,
  Error,
  Signer,
  VerificationError,
  Verifier,
  generateKeyPair,
  generateSecret,
  providers,
  verifyWebhook,
  version,
  webhookHandler,
  webhookLambda,
  webhookListener,
  webhookMiddleware,
  webhookPlugin,
} = hookseal;
export default hookseal;
