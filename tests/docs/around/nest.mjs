// Node runs no decorators, so they are applied here by hand.
import "reflect-metadata";

import { Controller, Module, Post, Req } from "@nestjs/common";
import request from "supertest";

import { body, headers } from "./signed.mjs";

class WebhooksController {
  receive(req) {
    console.log(req.delivery.id, req.delivery.json().type);
  }
}
const { prototype } = WebhooksController;
Req()(prototype, "receive", 0);
Post()(prototype, "receive", Object.getOwnPropertyDescriptor(prototype, "receive"));
Controller("webhooks")(WebhooksController);

// EXAMPLE

/* global AppModule, createApp */
Module({ controllers: [WebhooksController] })(AppModule);
const app = await createApp();
await app.setGlobalPrefix("api").useBodyParser("json", { limit: "32mb" }).init();
await request(app.getHttpServer()).post("/api/webhooks").set(headers).send(body).expect(201);
await request(app.getHttpServer()).post("/api/WebHooks/").set(headers).send("{}").expect(401);
