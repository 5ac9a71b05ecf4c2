# frozen_string_literal: true

require "sinatra/base"
require_relative "routes"

# Routes that take every method of the suite.
class Base < Sinatra::Base
  def self.any(*paths, &)
    handler = proc(&)
    paths.product(%i[get post put]) { |path, verb| public_send(verb, path, &handler) }
  end

  def handle
    content_type :json
    Routes.handle(env, request.body.read)
  end
end

# The application under /mounted.
class Mounted < Base
  use Hookseal::Middleware, Routes::VERIFIER, path: "/webhooks"
  any("/webhooks") { handle }
end

# The suite's server under Sinatra, with the middleware.
class Server < Base
  name_in = ->(env) { env["PATH_INFO"].split("/").last }
  provider = ->(env) { Routes::PROVIDERS[name_in[env]] }

  use Routes::EarlyParser
  %w[/webhooks /parsed].each { |path| use Hookseal::Middleware, Routes::VERIFIER, path: }
  use Hookseal::Middleware, Routes::VERIFIER, path: "/small", max_body_bytes: 1024
  use Hookseal::Middleware, Routes::VERIFIER, path: "/explained", explain: true
  use Hookseal::Middleware, ->(env) { Routes.endpoint(name_in[env]) }, path: "/endpoints", max_body_bytes: 1024
  %w[/providers /acknowledged].each { |path| use Hookseal::Middleware, provider, path:, url: Routes::PUBLIC_URL }

  any("/webhooks", "/small", "/explained", "/parsed", "/endpoints/:name", "/providers/:name") { handle }
  any("/webhooks_status") { "open" }
  any("/acknowledged/:name") do
    Routes.note(env["hookseal.delivery"])
    env["hookseal.outcome"].to_rack
  end
end

map("/mounted") { run Mounted }
run Server
