# frozen_string_literal: true

require_relative "helper"
require "action_dispatch"
require "net/http"
require "rack"

class HeadersTest < HooksealTest
  def assert_read(headers)
    assert_equal ID, verifier.verify(headers, BODY).id
    assert_equal :ok, verifier.explain(headers, BODY).code
    assert Hookseal.verify_webhook(SECRET, headers, BODY)
  end

  def rack_env = Rack::MockRequest.env_for("/", method: "POST", input: BODY).merge(cgi(signed))

  def test_symbol_keys = assert_read(signed.transform_keys(&:to_sym))

  def test_pairs = assert_read(signed.to_a)

  def test_enumerator = assert_read(signed.each_pair)

  def test_lists_as_values = assert_read(signed.transform_values { |value| [value, value] })

  def test_rack_env = assert_read(rack_env)

  def test_rack_header_hash = assert_read(Rack::Utils::HeaderHash.new(signed.transform_keys(&:capitalize)))

  def test_rails_headers = assert_read(ActionDispatch::Request.new(rack_env).headers)

  def test_net_http_request_with_a_repeated_line
    assert_read(Net::HTTP::Post.new("/", signed).tap { |request| request.add_field("webhook-id", ID) })
  end

  def test_any_encoding
    %w[BINARY ISO-8859-1 Shift_JIS UTF-16 UTF-16LE UTF-32BE].each do |encoding|
      assert_read(signed.to_h { |name, value| [name.encode(encoding), value.encode(encoding)] })
    end
  end

  def test_other_entries_are_ignored
    odd = { 1 => 2, nil => nil, "\xFF" => "\xFF", "\xD8".dup.force_encoding("UTF-16BE") => "x", "x" => BasicObject.new }
    assert_read(odd.merge(signed))
    assert_read([nil, 1, [], ["webhook-id"], %w[webhook-id a b], ["webhook-id", [[nil]]], *signed])
  end

  def test_a_whole_number_counts_as_its_digits
    headers = signed
    time = Integer(headers["webhook-timestamp"])
    [time, [time]].each { |value| assert_read(headers.merge("webhook-timestamp" => value)) }
  end

  def test_any_other_value_is_absent
    headers = signed.merge("webhook-timestamp" => Time.now)
    assert_code(:missing_header, Hookseal::VerificationError) { verifier.verify(headers, BODY) }
  end

  def test_wrong_type
    [nil, "webhook-id: 1", 1].each do |headers|
      assert_raises(TypeError) { verifier.verify(headers, BODY) }
      assert_raises(TypeError) { Hookseal.verify_webhook(nil, headers, BODY) }
    end
  end

  def test_an_error_in_each_passes_through
    assert_raises(IOError) { verifier.verify(Enumerator.new { raise IOError }, BODY) }
  end
end
