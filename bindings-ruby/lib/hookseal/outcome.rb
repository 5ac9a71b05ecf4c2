# frozen_string_literal: true

module Hookseal
  # What to do with a request: handle its +delivery+ if it has one, and send the answer.
  class Outcome
    # The Delivery of a genuine event, or nil for a refusal or a handshake.
    attr_reader :delivery
    # The answer. For an event it is the success that the provider wants.
    attr_reader :status, :headers, :body
    # Why the request is refused, or nil. It is for your log, never for the sender.
    attr_reader :error

    private_class_method :new

    def initialize(delivery, status, headers, body, error)
      @delivery = delivery
      @status = status
      @headers = headers
      @body = body
      @error = error
    end

    # The answer as a Rack response.
    def to_rack
      # Rack forbids a content type on a 204. Discord's docs ask for one, but its own SDK sends none.
      [status, status == 204 ? headers.except("content-type") : headers.dup, body.empty? ? [] : [body]]
    end

    def inspect = "#<#{self.class} status=#{status} delivery=#{delivery.inspect} error=#{error&.code.inspect}>"
  end
end
