# frozen_string_literal: true

module Hookseal
  # A request that verified.
  class Delivery
    # The key for dropping repeats, or nil where the provider has none.
    attr_reader :id
    # Whether there is an id and the signature covers it.
    attr_reader :id_signed
    alias id_signed? id_signed
    # False for the few providers whose signature covers only some fields of the body.
    attr_reader :body_signed
    alias body_signed? body_signed
    # The signed time in Unix seconds, or nil where the provider signs none.
    attr_reader :timestamp
    # The position of the first secret that matched, after splitting.
    attr_reader :key_index
    # The bytes that were verified, frozen, in the encoding they were given in.
    attr_reader :body

    private_class_method :new

    def initialize(id, id_signed, body_signed, timestamp, key_index, body) # rubocop:disable Metrics/ParameterLists
      @id = id
      @id_signed = id_signed
      @body_signed = body_signed
      @timestamp = timestamp
      @key_index = key_index
      @body = body
    end

    # Parses the body as UTF-8, skipping a byte order mark. Options are those of +JSON.parse+.
    def json(**options)
      require "json"
      text = body.dup.force_encoding(Encoding::UTF_8)
      raise Native.invalid_json unless text.valid_encoding?

      JSON.parse(text.delete_prefix("\uFEFF"), options)
    rescue JSON::ParserError
      # The parser's own error quotes the body.
      raise Native.invalid_json, cause: nil
    end

    def inspect = "#<#{self.class} id=#{id.inspect} timestamp=#{timestamp.inspect} key_index=#{key_index}>"
  end
end
